#include "schedule/geomean.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "policy/evidence/evidence.hpp"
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

// The n-th value is the mean of the lists' n-th values.
std::vector<double> means_across(const std::vector<stats::Values>& lists, std::size_t count) {
  std::vector<double> means(count);
  for (const stats::Values list : lists) {
    for (std::size_t run = 0; run < count; ++run) means[run] += std::log(list[run]);
  }
  for (double& mean : means) mean = std::exp(mean / static_cast<double>(lists.size()));
  return means;
}

template <class Read>
Sides<std::vector<double>> paired_means(const std::vector<const Series*>& parts, bool has_base,
                                        Read values_of) {
  Sides<std::vector<stats::Values>> lists;
  std::size_t count = std::numeric_limits<std::size_t>::max();
  for (const Side side : sides_of(has_base)) {
    for (const Series* const part : parts)
      count = std::min(count, lists[side].emplace_back(values_of(*part, side)).size());
  }
  Sides<std::vector<double>> means;
  for (const Side side : sides_of(has_base)) means[side] = means_across(lists[side], count);
  return means;
}

// Each file's audit allows a small gap to its solo pairs. Where they all have the same one, it
// shows in the mean.
bool hides_a_loss(const Series& mean, const policy::Rule& rule) {
  const policy::Evidence evidence(mean, rule, 1);
  const auto judged = [&](Sides<stats::Values> values) {
    return policy::judge_by_interval(values, rule, policy::fairly_sure);
  };
  return rule.better && !evidence.solo(Side::head).empty() &&
         judged(evidence.solo()).verdict == Verdict::regressed &&
         !policy::Yardstick(judged(evidence.compared()).change, rule).looks_worse();
}

Series mean_of(const std::vector<const Series*>& parts, const Lineage& lineage,
               const policy::Policy& policy, bool has_base) {
  Series mean{.subject = lineage.mean_of(parts.front()->subject)};
  mean.values = paired_means(parts, has_base, [](const Series& part, Side side) {
    return stats::Values(part.values[side]);
  });
  const Series* sharp = nullptr;
  for (const Series* const part : parts) {
    mean.seconds += part->seconds;
    mean.schedules_tried = std::max(mean.schedules_tried, part->schedules_tried);
    if (!part->sharp.head.empty()) sharp = part;
  }
  const policy::Rule rule = policy.rule_for(mean.subject);
  if (sharp != nullptr && rule.method == policy::Method::paired) {
    mean.sharp = paired_means(parts, has_base, [&](const Series& part, Side side) {
      return policy::Evidence(part, rule, 1).compared()[side];
    });
    if (!mean.sharp.head.empty() && hides_a_loss(mean, rule)) mean.sharp = {};
  }
  mean.schedule =
      mean.sharp.head.empty() ? name_of(policy::Schedule::interleaved) : sharp->schedule;
  return mean;
}

}  // namespace

std::vector<Series> geometric_means(const Lineage& lineage, const std::vector<const Series*>& all,
                                    const policy::Policy& policy, bool has_base) {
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
    Series& mean = means.emplace_back(mean_of(parts, lineage, policy, has_base));
    if (left_out == 0) continue;
    mean.notes.push_back(fmt::format(
        "The mean is of {}. It leaves out {} that failed, or lacked positive values on a side.",
        count_of(parts.size(), "result"), left_out));
  }
  return means;
}

}  // namespace perfgate::schedule
