#pragma once

#include "model/measurements.hpp"
#include "policy/policy.hpp"

// How a run's chance of a false alarm, 1 - confidence, is shared among its series: equally
// (Bonferroni). looks.hpp divides a series' share among its looks.
namespace perfgate::policy {

struct RuledSeries {
  const Series* series;
  const Rule* rule;
};

// The suite's size: how many of these could raise a false alarm.
std::size_t count_tests(const std::vector<RuledSeries>& all);

// The share of each of `tests`, where together they have `allowance`.
double share_of_each(double allowance, std::size_t tests);

// Ends the measuring: gives each series its Stop. `allowance` is the part of the run's that these
// measurements have.
void record_stops(Measurements& measurements, const Policy& policy, double allowance = 1);

}  // namespace perfgate::policy
