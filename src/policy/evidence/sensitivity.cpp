#include "policy/evidence/sensitivity.hpp"

#include <algorithm>
#include <cmath>

#include "policy/evidence/layout.hpp"
#include "policy/evidence/luck.hpp"
#include "stats/distributions.hpp"
#include "stats/intervals.hpp"

namespace perfgate::policy {
namespace {

constexpr double missed = 0.05;

// Code layout alone can move a time by 1%, so no less is suggested.
double round_threshold(double fraction) {
  for (const double percent : {1, 2, 3, 5, 7, 10, 15, 20, 30, 50}) {
    if (percent / 100 >= fraction) return percent / 100;
  }
  return std::ceil(fraction * 4) / 4;
}

double affordable_runs(const Series& series, const Evidence& evidence) {
  const Rule& rule = evidence.rule();
  const auto had = static_cast<double>(evidence.compared().head.size());
  if (series.subject.origin != Origin::launches) return had;
  const double taken =
      !series.sharp.head.empty() ? had : static_cast<double>(series.values.head.size());
  return std::clamp(std::floor(taken * rule.time_limit / series.seconds),
                    static_cast<double>(rule.min_runs), static_cast<double>(rule.max_runs));
}

// The log ratio that nine in ten pairs stay under, either way.
double usual_gap(const Evidence& evidence) {
  std::vector<double> gaps = pair_losses(evidence.compared(), evidence.rule());
  for (double& gap : gaps) gap = std::abs(gap);
  std::ranges::sort(gaps);
  return gaps.at((gaps.size() - 1) * 9 / 10);
}

// Pairs of layouts have the machine's noise too, and variances add.
std::optional<double> gap_by_layout(const Series& series, const Evidence& as_built) {
  constexpr std::size_t fewest_pairs = 10;
  if (series.relinked.empty()) return std::nullopt;
  const Evidence relinked(series.relinked.front(), over_layouts(as_built.rule()), 1);
  if (relinked.compared().head.size() < fewest_pairs) return std::nullopt;
  const double excess = std::pow(usual_gap(relinked), 2) - std::pow(usual_gap(as_built), 2);
  return std::expm1(std::sqrt(std::max(excess, 0.0)));
}

}  // namespace

std::optional<Sensitivity> sensitivity(const Series& series, const Rule& rule) {
  Rule uncapped = rule;
  uncapped.max_runs = series.values.head.size();
  const Evidence all(series, uncapped, series.stop.share);
  const auto values = all.compared();
  if (series.fault || values.base.empty() || values.base.size() != values.head.size())
    return std::nullopt;
  if (all.is_exact()) return Sensitivity{.threshold = rule.threshold};
  const double level = std::abs(stats::median(values.base));
  if (values.base.size() < 3 || level == 0) return std::nullopt;

  std::vector<double> changes;
  for (std::size_t i = 0; i < values.base.size(); ++i)
    changes.push_back((values.head[i] - values.base[i]) / level);
  std::vector<double> runs;
  for (const Side side : both_sides)
    runs.insert(runs.end(), all.solo(side).begin(), all.solo(side).end());
  const Summary solo = stats::summarise(runs, {});

  const Evidence ruled(series, rule, series.stop.share);
  const double per_pair =
      stats::trimmed_mean(changes).standard_error * std::sqrt(static_cast<double>(changes.size()));
  const double count = std::max(affordable_runs(series, ruled), 3.0);
  const double freedom =
      count - 2 * static_cast<double>(stats::trimmed_count(static_cast<std::size_t>(count))) - 1;
  const double detectable =
      per_pair / std::sqrt(count) *
      (stats::t_critical(ruled.last_alpha(), freedom) + stats::t_critical(2 * missed, freedom));
  return Sensitivity{
      .per_run = solo.median == 0 ? 0 : solo.stddev.value_or(0) / std::abs(solo.median),
      .per_pair = per_pair,
      .detectable = detectable,
      .threshold = round_threshold(detectable),
      .layout = gap_by_layout(series, all)};
}

}  // namespace perfgate::policy
