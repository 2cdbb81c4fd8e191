#include "schedule/geomean.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "util/text.hpp"

namespace perfgate::schedule {
namespace {

bool has_logarithms(const Series& series, bool has_base) {
  const auto is_positive = [](const std::vector<double>& values) {
    return !values.empty() && *std::min_element(values.begin(), values.end()) > 0;
  };
  return !series.fault && (!has_base || is_positive(series.values.base)) &&
         is_positive(series.values.head);
}

Series mean_of(const std::vector<const Series*>& parts, const Lineage& lineage, bool has_base) {
  const Series& first = *parts.front();
  Series mean{.subject = lineage.mean_of(first.subject), .schedule = first.schedule};
  std::size_t count = first.values.head.size();
  for (const Series* const part : parts) {
    for (const Side side : sides_of(has_base)) count = std::min(count, part->values[side].size());

    mean.seconds += part->seconds;
  }
  for (const Side side : sides_of(has_base)) {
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

std::vector<Series> geometric_means(const Lineage& lineage, const std::vector<const Series*>& all,
                                    bool has_base) {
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
        std::erase_if(parts, [&](const Series* part) { return !has_logarithms(*part, has_base); });
    if (parts.empty()) continue;
    Series& mean = means.emplace_back(mean_of(parts, lineage, has_base));
    if (left_out == 0) continue;
    mean.notes.push_back(fmt::format(
        "The mean is of {}. It leaves out {} that failed, or lacked positive values on a side.",
        count_of(parts.size(), "result"), left_out));
  }
  return means;
}

}  // namespace perfgate::schedule
