#pragma once

#include "model/report.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

// Gives the results, the verdict, the curves of scaling and the measurements' remarks. It reads
// nothing but its arguments. The results are those of series_to_judge, in the same order.
Report judge(const Measurements& measurements, const Policy& policy);

// Why a run with these warnings cannot pass, if the rule makes them fatal.
std::optional<Problem> refusal_of(const std::vector<Warning>& warnings, const Rule& rule);

}  // namespace perfgate::policy
