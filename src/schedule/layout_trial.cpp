#include "schedule/layout_trial.hpp"

#include <algorithm>

namespace perfgate::schedule {

LayoutTrial::LayoutTrial(const Bench& bench, workload::Layouts& layouts, Way way,
                         std::uint64_t number)
    : bench_(bench),
      layouts_(layouts),
      case_(bench.workload.case_at(bench.id)),
      // Pairs that ran at once would share a layout.
      trial_(bench, case_, way, number, 1) {
  // The n-th pair of every file of a corpus must have the n-th layout.
  if (case_.heading.lineage.is_in_corpus) trial_.forgo_lockstep();
}

void LayoutTrial::ask(const Series& as_built,
                      const std::optional<policy::LayoutQuestion>& question) {
  const Subject& subject = as_built.subject;
  const Key key = key_of(subject);
  const bool has_begun = trial_.spent().pairs > 0;
  if (obstacle_ || !moves_anything() || (has_begun && rules_.contains(key))) return;
  if (question) {
    // Lockstep may be blind to what only solo pairs have shown.
    if (question->change_as_built && as_built.sharp.head.empty()) trial_.forgo_lockstep();
    rules_[key] = policy::over_layouts(bench_.policy.rule_for(subject));
    levels_[key] = std::ranges::minmax(as_built.values.base);
    trial_.series_for(subject).change_as_built = question->change_as_built;
  } else if (rules_.erase(key) == 0) {
    return;
  }
  update_rules();
}

bool LayoutTrial::decides(const Subject& subject) const {
  return !obstacle_ && rules_.contains(key_of(subject));
}

bool LayoutTrial::decides_a_gate() const {
  return std::ranges::any_of(rules_,
                             [](const auto& each) { return each.second.action == Action::fail; });
}

void LayoutTrial::update_rules() {
  picked_.clear();
  for (const Series& series : trial_.series()) {
    if (const auto rule = rules_.find(key_of(series.subject)); rule != rules_.end())
      picked_.push_back({&series, &rule->second});
  }
}

Wants LayoutTrial::wants(double share) const {
  if (obstacle_) return {};
  const Spent spent = trial_.spent();
  if (spent.pairs == 0) return {.solo_runs = !rules_.empty() || least_pairs > 0};
  Wants wanted = wants_of_trial(trial_, picked_, share, bench_.options.sample_noise);
  wanted.solo_runs = wanted.solo_runs || spent.pairs < least_pairs;
  return wanted;
}

std::optional<std::string> LayoutTrial::misbehaviour() const {
  constexpr std::size_t pairs_for_a_level = 5;
  const auto fails = [](const Fault& fault) {
    return "it fails when it is relinked (" + fault.problem.cause + ")";
  };
  if (const auto& fault = trial_.fault()) return fails(*fault);
  for (const auto& [series, rule] : picked_) {
    const auto& [base, head] = series->values;
    const std::string metric = quote(series->subject.metric.name);
    if (series->fault) return fails(*series->fault);
    if (base.size() != trial_.solo_pairs() || head.size() != trial_.solo_pairs())
      return "it does not report " + metric + " when it is relinked";
    if (base.size() < pairs_for_a_level) continue;
    // Noise moves some runs, so only a gap between all of those and all of these counts.
    const auto built = levels_.at(key_of(series->subject));
    const auto [least, most] = std::ranges::minmax(base);
    if (built.min > 0 &&
        !policy::layout_could_explain(std::clamp(1.0, least / built.max, most / built.min)))
      return "relinking changes " + metric + " by more than a layout could";
  }
  return std::nullopt;
}

void LayoutTrial::run_pair(bool evidence_wanted, const os::Timer& clock) {
  const Spent before = trial_.spent();
  const os::Timer timer(bench_.host);
  std::optional<std::string> reason;
  try {
    layouts_.during(before.pairs, [&] {
      Entrant entrant = trial_.entrant(Terms(picked_), evidence_wanted);
      entrant.request.kind.is_relinked = true;
      auto parts = run_round(bench_.workload, {entrant}, trial_.chance, bench_.host, clock);
      trial_.add(std::move(parts.front()), entrant.terms);
    });
  } catch (const Error& error) {
    reason = error.problem().cause;
  }
  // The first link may have to optimise the whole program, which no later one does.
  if (before.pairs > 0)
    trial_.add_seconds(timer.seconds() - (trial_.spent().seconds - before.seconds));
  update_rules();
  if (!reason) reason = misbehaviour();
  if (reason)
    obstacle_ =
        "It was measured only as built, so the layout of its code may account for a part of any "
        "change: " +
        *reason + ".";
}

void LayoutTrial::add_to(std::vector<Series>& as_built) const {
  std::map<Key, Series> relinked;
  if (!obstacle_) {
    for (Series& series : trial_.measured().series)
      relinked.emplace(key_of(series.subject), std::move(series));
  }
  for (Series& series : as_built) {
    series.seconds += trial_.spent().seconds;
    if (!rules_.contains(key_of(series.subject))) continue;
    if (obstacle_) {
      series.notes.push_back(*obstacle_);
    } else {
      series.relinked = {relinked.at(key_of(series.subject))};
    }
  }
}

}  // namespace perfgate::schedule
