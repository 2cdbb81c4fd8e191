#include "measure/member.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.hpp"

namespace perfgate::measure {

void Member::update_rules(const policy::Policy& policy, const Selection& selection) {
  picked.clear();
  if (!trial) return;
  const auto& all = trial->series();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == rules.size()) rules.push_back(policy.rule_for(all[i].subject));
    if (selection.picks(all[i].subject)) picked.push_back({&all[i], &rules[i]});
  }
  terms = schedule_terms(*measured.benchmark, picked);
}

std::size_t Member::metrics() const {
  // Guessing at a case that has not run keeps the earlier ones from stopping too soon.
  constexpr std::size_t usual_in_a_case = 3;
  if (trial && measured.benchmark->harness_case && trial->solo_pairs() == 0) return usual_in_a_case;
  const auto counted = std::count_if(picked.begin(), picked.end(), [](const RuledSeries& each) {
    return !each.series->subject.metric.usual.is_detail || each.rule->action != Action::ignore;
  });
  return static_cast<std::size_t>(counted) + (measured.benchmark->counts_instructions ? 1 : 0);
}

Wants Member::wants(std::size_t family) const {
  if (!trial || (trial->fault() && trial->fault()->side == Side::head)) return {};
  const Spent spent = trial->spent();
  Wants wanted = wants_of(picked, spent, family);
  if (sampling) wanted.evidence = !trial->fault() && wants_a_larger_sample(picked, spent);
  wanted.solo_runs = wanted.solo_runs || spent.pairs == 0 || spent.pairs < least_pairs ||
                     (trial->awaits_confirmation() && spent.seconds < terms.time_limit);
  return wanted;
}

Measured Member::outcome() {
  Measured result = measured;
  if (!trial) return result;
  result.series = trial->finished_series();
  result.fault = trial->fault();
  result.warnings = trial->warnings();
  result.notices = trial->notices();
  result.profiles = trial->own_profiles();
  result.record = [&ran = *trial] { return ran.profile(); };
  const bool starved = !finished && trial->solo_pairs() <= terms.warm_up;
  if (starved && (!result.fault || result.fault->side == Side::base)) {
    result.fault = {FaultKind::unmeasurable, Side::head,
                    fmt::format("the budget ran out before {} had a counted run\n"
                                "fix: raise --budget, or pick fewer benchmarks with --filter",
                                quote(result.benchmark->title()))};
  }
  for (Series& series : result.series) {
    if (!finished) series.notes.emplace_back("The budget ran out before this was finished.");
  }
  return result;
}

}  // namespace perfgate::measure
