#pragma once

#include "os/process/run.hpp"
#include "workspace/footprint/footprint.hpp"

namespace perfgate::workspace {

// Notes the steps that failed in a build that went on, and so succeeded. They are the commands of
// the launch's own script, and of the shell scripts in the tree that it names. `entry` is the
// side's folder in the cache.
void note_failed_steps(Footprint& footprint, const os::Launch& launch, const os::Finished& finished,
                       const fs::path& entry);

}  // namespace perfgate::workspace
