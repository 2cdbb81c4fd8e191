#pragma once

#include <vector>

#include "core/comparison.hpp"
#include "gate/request.hpp"

// Says why results regressed. Nothing here changes a verdict.
namespace perfgate::gate {

// Explains each regressed benchmark that reported profiles itself, and with `profile_others`, the
// rest too. `suite` has the series of each of the comparison's results.
void add_causes(const std::vector<measure::Measured>& all, const std::vector<Series>& suite,
                bool profile_others, Progress& progress, Comparison& comparison);

// The same for results that all come from these profiles.
void add_causes(const explain::Profiles& profiles, Comparison& comparison);

// `perfgate explain`.
void explain_files(const Request& request, Comparison& comparison);

}  // namespace perfgate::gate
