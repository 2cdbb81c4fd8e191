#pragma once

#include "workspace/stamp.hpp"

namespace perfgate::workspace {

// A hash that stands for the dependencies which a build has put in its tree, and is equal in two
// trees that got the same. Empty if there are none.
std::string hash_of_dependencies(const Stamp& built, const Site& site);

}  // namespace perfgate::workspace
