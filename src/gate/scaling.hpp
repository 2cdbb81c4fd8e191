#pragma once

#include <vector>

#include "measure/member.hpp"
#include "model/report.hpp"

namespace perfgate::gate {

// Gives each result its parameters and its job, and joins those that differ only in their nodes
// into curves. `suite` has the series of each of the comparison's results.
void place_results(const std::vector<measure::Measured>& all, const std::vector<Series>& suite,
                   Report& report);

}  // namespace perfgate::gate
