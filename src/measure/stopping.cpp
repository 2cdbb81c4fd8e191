#include "measure/stopping.hpp"

#include <algorithm>

#include "policy/judge.hpp"

namespace perfgate::measure {
namespace {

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

bool wants_another_pair(const std::vector<RuledSeries>& all, Spent spent, std::size_t family) {
  const Action strictest = strictest_action(all);
  return std::any_of(all.begin(), all.end(), [&](const RuledSeries& each) {
    if (!is_alive(*each.series)) return false;
    const policy::Need need = policy::need_of(*each.series, *each.rule, family);
    return need == policy::Need::more ||
           (need == policy::Need::more_if_time && each.rule->action <= strictest &&
            spent.seconds < each.rule->time_limit);
  });
}

double seconds_to_go(const std::vector<RuledSeries>& all, Spent spent, std::size_t family) {
  const Action strictest = strictest_action(all);
  const auto pairs = static_cast<double>(spent.pairs);
  const double pair_seconds = spent.seconds / pairs;
  double longest = 0;
  for (const auto& [series, rule] : all) {
    if (!is_alive(*series) || rule->action > strictest) continue;
    const auto until = [&](double launches) { return (launches - pairs) * pair_seconds; };
    const double to_settle =
        std::min({until(policy::launches_to_settle(*series, *rule, family)),
                  until(static_cast<double>(rule->drop_first + rule->max_runs)),
                  rule->time_limit - spent.seconds});
    longest = std::max(
        {longest, to_settle, until(static_cast<double>(rule->drop_first + rule->min_runs))});
  }
  return longest;
}

}  // namespace perfgate::measure
