#pragma once

#include <vector>

#include "core/comparison.hpp"
#include "measure/member.hpp"

namespace perfgate::gate {

// Gives each result its parameters and its job, and joins those that differ only in their nodes
// into curves. `suite` has the series of each of the comparison's results.
void place_results(const std::vector<measure::Measured>& all, const std::vector<Series>& suite,
                   Comparison& comparison);

}  // namespace perfgate::gate
