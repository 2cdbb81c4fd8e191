#include "policy/evidence/allowance.hpp"

#include <algorithm>
#include <deque>

#include "policy/evidence/layout.hpp"

namespace perfgate::policy {
namespace {

bool is_a_test(const RuledSeries& each) {
  const Series& series = *each.series;
  const auto& [base, head] = series.values;
  const bool is_certain = series.subject.origin == Origin::once && head.size() == 1;
  const bool is_a_mere_detail =
      series.subject.metric.usual.is_detail && each.rule->action == Action::ignore;
  return series.is_picked && !series.fault && !base.empty() && !head.empty() && !is_certain &&
         !is_a_mere_detail;
}

Stop stop_of(const Series& series, const Measured& measured, const Rule& given, double share) {
  if (series.subject.origin != Origin::launches) return {.share = share};
  const Evidence evidence(series, given, share);
  const Rule& rule = evidence.rule();
  Stop stop{StopReason::unneeded, evidence.launches(), share, evidence.look_share()};
  if (series.fault || measured.fault) {
    stop.reason = StopReason::failed;
  } else if (evidence.is_settled_early()) {
    stop.reason = StopReason::settled;
  } else if (stop.look >= rule.drop_first + rule.max_runs) {
    stop.reason = StopReason::runs;
  } else if (measured.is_out_of_budget) {
    stop.reason = StopReason::budget;
  } else if (series.seconds >= rule.time_limit) {
    stop.reason = StopReason::time;
  }
  return stop;
}

}  // namespace

std::size_t count_tests(const std::vector<RuledSeries>& all) {
  return static_cast<std::size_t>(std::count_if(all.begin(), all.end(), is_a_test));
}

double share_of_each(double allowance, std::size_t tests) {
  return allowance / static_cast<double>(std::max<std::size_t>(tests, 1));
}

void record_stops(Measurements& measurements, const Policy& policy, double allowance) {
  std::deque<Rule> rules;
  std::vector<RuledSeries> whole;
  for (const Measured& measured : measurements.benchmarks) {
    for (const Series& series : measured.series) {
      const Rule& rule = rules.emplace_back(policy.rule_for(series.subject));
      if (!measured.fault) whole.push_back({&series, &rule});
    }
  }
  const double share = share_of_each(allowance, count_tests(whole));
  auto rule = rules.begin();
  for (Measured& measured : measurements.benchmarks) {
    for (Series& series : measured.series) {
      // Only one of the two gives the verdict, so they need not split their share.
      for (Series& relinked : series.relinked)
        relinked.stop = stop_of(relinked, measured, over_layouts(*rule), share);
      series.stop = stop_of(series, measured, *rule++, share);
    }
  }
}

}  // namespace perfgate::policy
