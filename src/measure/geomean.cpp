#include "measure/geomean.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "util/text.hpp"

namespace perfgate::measure {
namespace {

bool has_logarithms(const Series& series) {
  const auto is_positive = [](const std::vector<double>& values) {
    return !values.empty() && *std::min_element(values.begin(), values.end()) > 0;
  };
  return !series.fault && is_positive(series.values.base) && is_positive(series.values.head);
}

Series mean_of(const std::vector<const Series*>& parts, const config::Benchmark& member) {
  const Series& first = *parts.front();
  Series mean{.subject = member.geomean_subject(first.subject), .schedule = first.schedule};
  std::size_t count = first.values.head.size();
  for (const Series* const part : parts) {
    count = std::min({count, part->values.base.size(), part->values.head.size()});
    mean.seconds += part->seconds;
  }
  for (const Side side : both_sides) {
    mean.values[side].resize(count);
    for (const Series* const part : parts) {
      for (std::size_t run = 0; run < count; ++run)
        mean.values[side][run] += std::log(part->values[side][run]);
    }
    for (double& value : mean.values[side])
      value = std::exp(value / static_cast<double>(parts.size()));
  }
  return mean;
}

}  // namespace

std::vector<Series> geometric_means(const config::Benchmark& member,
                                    const std::vector<const Series*>& all) {
  using Kind = std::pair<std::string, std::string>;
  std::vector<Kind> order;
  std::map<Kind, std::vector<const Series*>> by_metric;
  for (const Series* const series : all) {
    const Metric& metric = series->subject.metric;
    if (metric.usual.is_detail) continue;
    auto& parts = by_metric[{metric.name, metric.unit}];
    if (parts.empty()) order.emplace_back(metric.name, metric.unit);
    parts.push_back(series);
  }
  std::vector<Series> means;
  for (const Kind& kind : order) {
    auto& parts = by_metric[kind];
    const std::size_t left_out =
        std::erase_if(parts, [](const Series* part) { return !has_logarithms(*part); });
    if (parts.empty()) continue;
    Series& mean = means.emplace_back(mean_of(parts, member));
    if (left_out == 0) continue;
    mean.notes.push_back(fmt::format(
        "The mean is of {}. It leaves out {} that failed, or lacked positive values on a side.",
        count_of(parts.size(), "result"), left_out));
  }
  return means;
}

}  // namespace perfgate::measure
