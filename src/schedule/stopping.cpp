#include "schedule/stopping.hpp"

#include <algorithm>

#include "policy/evidence/evidence.hpp"
#include "policy/evidence/looks.hpp"

namespace perfgate::schedule {
namespace {

// A planned look.
constexpr std::size_t most_launches_for_a_warning = 31;

bool is_alive(const Series& series) {
  return !series.values.head.empty() && !(series.fault && series.fault->side == Side::head);
}

Action strictest_action(const std::vector<RuledSeries>& all) {
  Action strictest = Action::ignore;
  for (const auto& [series, rule] : all) {
    if (is_alive(*series) && rule->better) strictest = std::min(strictest, rule->action);
  }
  return strictest;
}

}  // namespace

Wants wants_of(const std::vector<RuledSeries>& all, Spent spent, double share) {
  const Action strictest = strictest_action(all);
  Wants wants;
  for (const auto& [series, rule] : all) {
    if (!is_alive(*series)) continue;
    const policy::Evidence evidence(*series, *rule, share);
    wants.solo_runs = wants.solo_runs || evidence.lacks_runs();
    if (rule->action > strictest) continue;
    const bool is_in_time =
        spent.seconds < rule->time_limit &&
        (rule->action == Action::fail || evidence.launches() < most_launches_for_a_warning);
    const bool may_go_over = rule->action == Action::fail && !rule->runs &&
                             spent.seconds < rule->overtime * rule->time_limit;
    wants.evidence =
        wants.evidence ||
        (is_in_time || rule->runs ? evidence.is_undecided() : may_go_over && evidence.is_suspect());
    wants.confirmation =
        wants.confirmation || (!series->sharp.head.empty() && !evidence.are_solo_runs_enough() &&
                               (is_in_time || (may_go_over && evidence.looks_worse())));
  }
  return wants;
}

Quota launches_for_means(const std::vector<RuledSeries>& means, double seconds, double share) {
  const Action strictest = strictest_action(means);
  Quota launches;
  for (const RuledSeries& mean : means) {
    if (mean.rule->action > strictest || !wants_of({mean}, {.seconds = seconds}, share).anything())
      continue;
    const policy::Evidence evidence(*mean.series, *mean.rule, share);
    std::size_t& wanted = mean.series->sharp.head.empty() ? launches.solo : launches.compared;
    wanted = std::max(wanted, policy::next_look(*mean.rule, evidence.launches()));
    if (evidence.lacks_runs())
      launches.solo = std::max(launches.solo, mean.rule->drop_first + mean.rule->min_runs);
  }
  return launches;
}

bool wants_a_larger_sample(const std::vector<RuledSeries>& all, Spent spent) {
  constexpr double sampling_seconds = 10;
  constexpr std::size_t fewest_pairs = 20;
  return std::any_of(all.begin(), all.end(), [&](const RuledSeries& each) {
    const policy::Rule& rule = *each.rule;
    if (!is_alive(*each.series) || spent.seconds >= rule.time_limit) return false;
    return spent.pairs <= fewest_pairs ||
           (spent.seconds < sampling_seconds && spent.pairs < rule.drop_first + rule.max_runs);
  });
}

double apparent_loss(const std::vector<RuledSeries>& all) {
  constexpr double any_alpha = 0.5;
  double worst = 0;
  for (const auto& [series, rule] : all) {
    if (!is_alive(*series) || rule->action != Action::fail || !rule->better) continue;
    const auto values = policy::Evidence(*series, *rule, 1).compared();
    if (values.head.empty() || values.base.size() != values.head.size()) continue;
    const policy::Yardstick loss(policy::typical_change(values, true, any_alpha), *rule);
    if (loss.estimate() > 0) worst = std::max(worst, loss.estimate() / loss.limit());
  }
  return worst;
}

bool shows_a_regression(const std::vector<RuledSeries>& all, double share) {
  return std::ranges::any_of(all, [&](const RuledSeries& each) {
    if (!is_alive(*each.series) || each.rule->action == Action::ignore) return false;
    const policy::Evidence evidence(*each.series, *each.rule, share);
    const auto [base, head] = evidence.compared();
    return !head.empty() && base.size() == head.size() &&
           evidence.finding(evidence.last_share()).verdict == Verdict::regressed;
  });
}

double seconds_to_go(const std::vector<RuledSeries>& all, Spent spent, double share) {
  const Action strictest = strictest_action(all);
  const double pair_seconds = spent.seconds / static_cast<double>(spent.pairs);
  double longest = 0;
  for (const auto& [series, rule] : all) {
    if (!is_alive(*series) || rule->action > strictest) continue;
    const policy::Evidence evidence(*series, *rule, share);
    const auto had = static_cast<double>(evidence.compared().head.size());
    const auto until = [&](double runs) { return (runs - had) * pair_seconds; };
    const double to_settle =
        std::min({until(evidence.runs_to_settle(false)), until(static_cast<double>(rule->max_runs)),
                  rule->time_limit - spent.seconds});
    longest = std::max({longest, to_settle, until(static_cast<double>(rule->min_runs))});
  }
  return longest;
}

}  // namespace perfgate::schedule
