#pragma once

#include <vector>

#include "explain/explain.hpp"

namespace perfgate::explain {

// Both sides' stacks as one tree, without boxes too narrow to see. A profile with no stacks gives
// one level, of exclusive costs.
std::vector<FlameFrame> merge_stacks(const Profiles& profiles, const Sides<double>& totals);

}  // namespace perfgate::explain
