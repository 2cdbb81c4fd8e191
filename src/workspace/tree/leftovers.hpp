#pragma once

#include "git/snapshot.hpp"

namespace perfgate::workspace {

// Removes the untracked files that the user's own builds and installs have left. They name the
// checkout, and a clean clone would not have them.
void drop_leftovers(git::Snapshot& files);

}  // namespace perfgate::workspace
