#include "stats/tails.hpp"

#include <algorithm>
#include <cmath>

#include "stats/distributions.hpp"

namespace perfgate::stats {

std::optional<HeavyTail> heavier_tail(Sides<Values> values, Direction better, double at_least) {
  constexpr double mad_to_stddev = 1.4826;
  constexpr double significance = 0.02;  // Six outliers against none is the least that counts.

  // Equal counts give each outlier an even chance of lying on either side.
  const std::size_t n = std::min(values.base.size(), values.head.size());
  if (n == 0) return std::nullopt;
  Sides<double> medians;
  std::vector<double> deviations;
  for (const Side side : both_sides) {
    values[side] = values[side].first(n);
    medians[side] = median(values[side]);
    for (const double value : values[side]) deviations.push_back(std::abs(value - medians[side]));
  }
  const double spread = 5 * mad_to_stddev * median(deviations);

  Sides<std::size_t> outliers;
  for (const Side side : both_sides) {
    const double far = std::max(spread, at_least * std::abs(medians[side]));
    for (const double value : values[side]) {
      const double excess = value - medians[side];
      if ((better == Direction::lower ? excess : -excess) > far) ++outliers[side];
    }
  }
  for (const Side side : both_sides) {
    if (chance_of_at_least(outliers[side], outliers.base + outliers.head, 0.5) < significance) {
      return HeavyTail{side, outliers};
    }
  }
  return std::nullopt;
}

}  // namespace perfgate::stats
