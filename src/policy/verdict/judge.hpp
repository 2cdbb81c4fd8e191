#pragma once

#include "model/report.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

// Gives the results, the verdict, the curves of scaling and the measurements' remarks. It reads
// nothing but its arguments. The results are those of series_to_judge, in the same order.
Report judge(const Measurements& measurements, const Policy& policy);

}  // namespace perfgate::policy
