#pragma once

#include "config/plan.hpp"
#include "git/snapshot.hpp"
#include "workspace/tree/dates.hpp"

namespace perfgate::workspace {

// The files of either side that the build's `overlay` covers. `folder` is the config's, from the
// top of the repository. Throws Error for a glob that matches nothing in head.
Paths overlaid_files(const git::Snapshot& base, const git::Snapshot& head,
                     const config::Build& build, const fs::path& folder);

// Base's files, with those at `paths` exactly as head has them, or lacks them.
git::Snapshot apply_overlay(git::Snapshot base, const git::Snapshot& head, const Paths& paths);

}  // namespace perfgate::workspace
