#include "stats/descriptive.hpp"

#include <algorithm>
#include <cmath>

namespace perfgate::stats {

// Summed as offsets from the first value, so that equal values give that value exactly.
double mean(Values values) {
  double offsets = 0;
  for (const double value : values) offsets += value - values.front();
  return values.front() + offsets / static_cast<double>(values.size());
}

double median(Values values) {
  std::vector<double> sorted(values.begin(), values.end());
  const auto upper = sorted.begin() + static_cast<std::ptrdiff_t>(sorted.size() / 2);
  std::nth_element(sorted.begin(), upper, sorted.end());
  if (sorted.size() % 2 == 1) return *upper;
  return (*std::max_element(sorted.begin(), upper) + *upper) / 2;
}

double lower_quartile(Values values) {
  std::vector<double> all(values.begin(), values.end());
  const auto place = all.begin() + (std::ssize(all) - 1) / 4;
  std::ranges::nth_element(all, place);
  return *place;
}

double sum_of_squared_deviations(Values values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum;
}

Summary summarise(std::vector<double> samples, std::vector<double> dropped) {
  Summary summary{.samples = std::move(samples), .dropped = std::move(dropped)};
  const auto& values = summary.samples;
  if (values.empty()) return summary;
  summary.median = median(values);
  summary.mean = mean(values);
  summary.min = *std::min_element(values.begin(), values.end());
  summary.max = *std::max_element(values.begin(), values.end());
  if (values.size() > 1) {
    const auto n = static_cast<double>(values.size());
    const double stddev = std::sqrt(sum_of_squared_deviations(values) / (n - 1));
    summary.stddev = stddev;
    summary.standard_error = stddev / std::sqrt(n);
  }
  return summary;
}

}  // namespace perfgate::stats
