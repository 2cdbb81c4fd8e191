#pragma once

#include "workspace/workspace.hpp"

namespace perfgate::workspace {

// Fills in the workspace's `doubts` and `shared_outputs`. A side that was not built has no
// footprint.
void review_builds(const Sides<const Footprint*>& footprints, Workspace& workspace);

}  // namespace perfgate::workspace
