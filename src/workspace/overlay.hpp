#pragma once

#include "config/plan.hpp"
#include "git/snapshot.hpp"

namespace perfgate::workspace {

// Base's files, with those that the overlay covers exactly as head has them. `folder` is the
// config's, from the top of the repository. Throws Error for a glob that matches nothing in head.
git::Snapshot apply_overlay(git::Snapshot base, const git::Snapshot& head,
                            const config::Build& build, const fs::path& folder);

}  // namespace perfgate::workspace
