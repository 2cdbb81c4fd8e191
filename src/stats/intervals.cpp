#include "stats/intervals.hpp"

#include <algorithm>
#include <cmath>

#include "stats/distributions.hpp"

namespace perfgate::stats {
namespace {

Estimate mean_without_ends(Values values, std::size_t cut) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  const Values kept = Values(sorted).subspan(cut, sorted.size() - 2 * cut);
  const double centre = mean(kept);

  const double lowest = kept.front();
  const double highest = kept.back();
  for (double& value : sorted) value = std::clamp(value, lowest, highest);
  const auto n = static_cast<double>(kept.size());
  // With Tukey and McLaughlin's n - 1, the wide intervals of a large suite miss twice as often as
  // they should.
  return {.centre = centre,
          .standard_error = std::sqrt(sum_of_squared_deviations(sorted) / (n * (n - 1))),
          .degrees_of_freedom = n - 1 - static_cast<double>(cut) / 2};
}

}  // namespace

Interval Estimate::interval(double alpha) const {
  const double margin = standard_error * t_critical(alpha, degrees_of_freedom);
  return {centre - margin, centre + margin};
}

std::size_t trimmed_count(std::size_t count) {
  constexpr std::size_t fewest_kept = 8;
  return count <= fewest_kept ? 0 : std::min(count / 5, (count - fewest_kept) / 2);
}

Estimate trimmed_mean(Values values) {
  return mean_without_ends(values, trimmed_count(values.size()));
}

Estimate plain_mean(Values values) {
  return mean_without_ends(values, 0);
}

Estimate difference(const Estimate& from, const Estimate& to) {
  const double error = std::hypot(from.standard_error, to.standard_error);
  // Welch and Satterthwaite, from base's share of the variance.
  const double share = error == 0 ? 0.5 : std::pow(from.standard_error / error, 2);
  return {.centre = to.centre - from.centre,
          .standard_error = error,
          .degrees_of_freedom = 1 / (share * share / from.degrees_of_freedom +
                                     (1 - share) * (1 - share) / to.degrees_of_freedom)};
}

Interval mean_interval_t(Values values, double alpha) {
  return mean_without_ends(values, 0).interval(alpha);
}

Interval mean_interval_normal(Values values, double alpha) {
  const double error =
      std::sqrt(sum_of_squared_deviations(values)) / static_cast<double>(values.size());
  const double margin = normal_critical(alpha) * error;
  return {mean(values) - margin, mean(values) + margin};
}

}  // namespace perfgate::stats
