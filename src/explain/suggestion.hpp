#pragma once

#include <string>

#include "explain/explain.hpp"

namespace perfgate::explain {

// One sentence on what the figures suggest. `total_moved` is false if the total's change is within
// noise, or below the least share that is shown.
std::string suggest_a_cause(const Explanation& explanation, bool total_moved, const Terms& terms);

}  // namespace perfgate::explain
