#include "stats/warm_up.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/intervals.hpp"

namespace perfgate::stats {
namespace {

constexpr std::size_t fewest_values = 5;
constexpr std::size_t fewest_for_a_trend = 6;
constexpr double negligible = 0.01;   // Of the level.
constexpr double clear_trend = 0.05;  // Likewise, from the first third to the last.
constexpr double trend_alpha = 0.001;

// The standard deviation, from steps between neighbours: a trend hardly inflates that.
double noise_of(Values values) {
  constexpr double median_step_of_normal_noise = 0.954;
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i)
    steps.push_back(std::abs(values[i] - values[i - 1]));
  return median(steps) / median_step_of_normal_noise;
}

bool has_trend(Values values, double level) {
  const std::size_t third = values.size() / 3;
  if (values.size() < fewest_for_a_trend) return false;
  const Estimate shift = trimmed_difference(values.first(third), values.last(third));
  const Interval interval = shift.interval(trend_alpha);
  // Too few values to test can still all move one way.
  const bool one_way = std::is_sorted(values.begin(), values.end()) ||
                       std::is_sorted(values.rbegin(), values.rend());
  return std::abs(shift.centre) > clear_trend * std::abs(level) &&
         (one_way || interval.low > 0 || interval.high < 0);
}

}  // namespace

WarmUp find_warm_up(Values values) {
  if (values.size() < fewest_values) return {};
  const std::size_t half = values.size() / 2;
  const Values late = values.subspan(half);
  const double level = median(late);
  const double tolerance = std::max(3 * noise_of(late), negligible * std::abs(level));
  const auto is_near = [&](double value) { return std::abs(value - level) <= tolerance; };

  for (std::size_t length = 0; length < half; ++length) {
    if (is_near(values[length]) && is_near(median(values.subspan(length, 3)))) {
      const Values rest = values.subspan(length);
      return {.length = length,
              .unfinished = rest.size() < fewest_for_a_trend,
              .never_settles = has_trend(rest, level)};
    }
  }
  return {.length = half, .unfinished = true, .never_settles = true};
}

}  // namespace perfgate::stats
