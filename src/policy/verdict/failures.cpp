#include "policy/verdict/failures.hpp"

#include <fmt/format.h>

#include "util/shell/command.hpp"

namespace perfgate::policy {
namespace {

// Something new fails on base from the first launch. What ran there and then failed is broken.
void excuse_if_it_never_ran_on_base(Series& series) {
  if (!series.fault || series.fault->side != Side::base || !series.values.base.empty() ||
      series.fault->kind == FaultKind::build_failed || series.values.head.empty())
    return;
  series.notes.push_back(
      fmt::format("New in head, and base cannot give it ({}). To compare it, list its files in "
                  "[build] overlay.",
                  series.fault->problem.cause));
  series.fault.reset();
}

void suggest_ways_past_base(Series& series, const std::string& benchmark) {
  if (!series.fault || series.fault->side != Side::base ||
      series.fault->kind == FaultKind::build_failed ||
      series.fault->problem.fix.find("--accept") != std::string::npos)
    return;
  series.fault->problem.fix += fmt::format(
      ". If base lacks the benchmark's files, list them in [build] overlay. If this "
      "change repairs base, let it through with --accept {}",
      shell_quote(benchmark));
}

std::vector<const Series*> with_failures_sorted_out(const Measured& measured, const Policy& policy,
                                                    std::deque<Series>& altered) {
  const Subject& main = measured.main;
  const auto keep = [&](Series series) {
    // Result files and bare commands were not built, and have no overlay.
    if (series.subject.origin != Origin::files && measured.lineage.is_of_commits)
      suggest_ways_past_base(series, main.benchmark);
    return &altered.emplace_back(std::move(series));
  };
  std::vector<const Series*> kept;
  bool reported = false;
  bool all_new = !measured.series.empty();
  for (const Series& given : measured.series) {
    if (!given.fault && !measured.fault) {
      kept.push_back(&given);
      continue;
    }
    Series series = given;
    const bool own_fault =
        series.fault && (!measured.fault ||
                         (series.fault->side == Side::head && measured.fault->side == Side::base));
    if (!own_fault) series.fault = measured.fault;
    if (measured.lineage.is_new || (own_fault && series.is_new))
      excuse_if_it_never_ran_on_base(series);

    if (!own_fault && series.fault) {
      all_new = false;
      const bool is_main = series.subject.benchmark == main.benchmark &&
                           series.subject.metric.name == main.metric.name;
      const Rule rule = policy.rule_for(series.subject);
      const bool has_limit = series.fault->side == Side::base && (rule.max || rule.min);
      if (!is_main && !has_limit) continue;
      reported = reported || is_main;
    }
    kept.push_back(keep(std::move(series)));
  }
  if (measured.fault && !reported && !all_new)
    kept.insert(kept.begin(), keep({.subject = main, .fault = measured.fault}));
  return kept;
}

}  // namespace

std::vector<SeriesToJudge> series_to_judge(const Measurements& measurements, const Policy& policy,
                                           std::deque<Series>& altered) {
  std::vector<SeriesToJudge> all;
  for (const Measured& measured : measurements.benchmarks) {
    for (const Series* const series : with_failures_sorted_out(measured, policy, altered)) {
      // The failure of a whole benchmark may hide names that the filter would pick.
      if (!series->is_picked && !(series->fault && measured.fault)) continue;
      if (!measurements.has_base && !series->fault && series->values.head.empty()) continue;
      all.push_back({series, &measured});
    }
  }
  return all;
}

}  // namespace perfgate::policy
