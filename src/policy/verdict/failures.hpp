#pragma once

#include <deque>

#include "model/measurements.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

struct SeriesToJudge {
  const Series* series;
  const Measured* measured;
};

// The picked series, with failures sorted out. What fails on base only because it is new loses its
// fault, and so becomes `added`. A failure of a whole benchmark becomes one faulty series, and not
// one for each metric. Those that had to be changed are kept in `altered`.
std::vector<SeriesToJudge> series_to_judge(const Measurements& measurements, const Policy& policy,
                                           std::deque<Series>& altered);

}  // namespace perfgate::policy
