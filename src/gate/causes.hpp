#pragma once

#include <vector>

#include "gate/request.hpp"
#include "model/report.hpp"

// Says why results regressed. Nothing here changes a verdict.
namespace perfgate::gate {

// Explains each regressed benchmark that reported profiles itself, and with `profile_others`, the
// rest too. `suite` has the series of each of the comparison's results.
void add_causes(const std::vector<measure::Measured>& all, const std::vector<Series>& suite,
                bool profile_others, Progress& progress, Report& report);

// The same for results that all come from these profiles.
void add_causes(const Profiles& profiles, Report& report);

// `perfgate explain`.
void explain_files(const Request& request, Report& report);

}  // namespace perfgate::gate
