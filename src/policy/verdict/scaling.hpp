#pragma once

#include "model/report.hpp"
#include "policy/verdict/failures.hpp"

namespace perfgate::policy {

// Joins results that differ only in their nodes. `suite` has the series of each result.
std::vector<ScalingCurve> scaling_curves(const std::vector<SeriesToJudge>& suite,
                                         const std::vector<Result>& results);

}  // namespace perfgate::policy
