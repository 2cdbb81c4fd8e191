#include "explain/noise.hpp"

#include <algorithm>
#include <cmath>

#include "stats/distributions.hpp"
#include "stats/intervals.hpp"

namespace perfgate::explain {

double noise_margin(const Profiles& profiles, const Sides<double>& means,
                    Sides<std::vector<double>> by_run, bool paired) {
  // For each region. Few are large enough to be shown at all.
  constexpr double alpha = 0.005;
  constexpr std::size_t fewest_runs = 4;

  // A count of samples is at best Poisson.
  double variance = 0;
  for (const Side side : both_sides) {
    const std::size_t runs = std::max<std::size_t>(profiles[side].totals_by_run.size(), 1);
    by_run[side].resize(runs);
    variance += means[side] * profiles[side].sample_cost / static_cast<double>(runs);
  }
  const double from_sampling = stats::normal_critical(alpha) * std::sqrt(variance);
  if (std::min(by_run.base.size(), by_run.head.size()) < fewest_runs) return from_sampling;

  stats::Estimate estimate;
  if (paired && by_run.base.size() == by_run.head.size()) {
    std::vector<double> differences = by_run.head;
    for (std::size_t i = 0; i < differences.size(); ++i) differences[i] -= by_run.base[i];
    estimate = stats::trimmed_mean(differences);
  } else {
    estimate = stats::trimmed_difference(by_run.base, by_run.head);
  }
  // What a few odd runs add to the means is noise too.
  const double from_odd_runs =
      std::max(std::abs(means.head - means.base) - std::abs(estimate.centre), 0.0);
  const Interval interval = estimate.interval(alpha);
  return std::max(from_sampling, (interval.high - interval.low) / 2 + from_odd_runs);
}

}  // namespace perfgate::explain
