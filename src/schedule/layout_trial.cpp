#include "schedule/layout_trial.hpp"

#include <algorithm>

namespace perfgate::schedule {
namespace {

// The same launches, with faults of its own: that a relinked program fails is no fault of a side's.
class Relinked final : public workload::Workload {
 public:
  Relinked(Workload& as_built, os::Host& host)
      : Workload(as_built.outline(), host), as_built_(as_built) {}

  void move_files(workload::Order order, bool at_any_cost) override {
    as_built_.move_files(order, at_any_cost);
  }
  void vary(const workload::Accidents& accidents) override { as_built_.vary(accidents); }
  std::optional<Fault> prepare(Side side) override { return as_built_.prepare(side); }
  os::Launch launch(Side side, std::size_t lane) override { return as_built_.launch(side, lane); }
  workload::Run read(Side side, std::size_t lane, os::Finished finished) override {
    return as_built_.read(side, lane, std::move(finished));
  }
  [[nodiscard]] workload::Findings findings() const override { return as_built_.findings(); }

 private:
  Workload& as_built_;
};

}  // namespace

LayoutTrial::LayoutTrial(workload::Workload& workload, std::unique_ptr<workload::Layouts> layouts,
                         const policy::Policy& policy, const Options& options, os::Host& host,
                         const os::Timer& clock)
    : layouts_(std::move(layouts)),
      policy_(policy),
      options_(options),
      host_(host),
      relinked_(std::make_unique<Relinked>(workload, host)),
      // Pairs that ran at once would share a layout.
      trial_(*relinked_, host, clock, policy, options.seed + 1, 1) {
  // The n-th pair of every file of a corpus must have the n-th layout.
  if (workload.outline().heading.lineage.is_in_corpus) trial_.keep_to_solo_pairs();
}

void LayoutTrial::ask(const Series& as_built,
                      const std::optional<policy::LayoutQuestion>& question) {
  const Subject& subject = as_built.subject;
  const Key key = key_of(subject);
  const bool has_begun = trial_.spent().pairs > 0;
  if (obstacle_ || !moves_anything() || (has_begun && rules_.contains(key))) return;
  if (question) {
    // A sharper schedule may be blind to what only solo pairs have shown.
    if (question->change_as_built && as_built.sharp.head.empty()) trial_.keep_to_solo_pairs();
    rules_[key] = policy::over_layouts(policy_.rule_for(subject));
    levels_[key] = stats::median(as_built.values.base);
    trial_.series_for(subject).change_as_built = question->change_as_built;
  } else if (rules_.erase(key) == 0) {
    return;
  }
  update_rules();
}

bool LayoutTrial::decides(const Subject& subject) const {
  return !obstacle_ && rules_.contains(key_of(subject));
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
  Wants wanted = wants_of_trial(trial_, picked_, share, options_.sample_noise);
  wanted.solo_runs = wanted.solo_runs || spent.pairs < least_pairs;
  return wanted;
}

std::optional<std::string> LayoutTrial::misbehaviour() const {
  constexpr std::size_t fewest_for_a_level = 5;
  const auto fails = [](const Fault& fault) {
    return "it fails when it is relinked (" + fault.problem.cause + ")";
  };
  if (const auto& fault = relinked_->fault()) return fails(*fault);
  for (const auto& [series, rule] : picked_) {
    const auto& [base, head] = series->values;
    const std::string metric = quote(series->subject.metric.name);
    if (series->fault) return fails(*series->fault);
    if (base.size() != trial_.solo_pairs() || head.size() != trial_.solo_pairs())
      return "it does not report " + metric + " when it is relinked";
    if (const double level = levels_.at(key_of(series->subject));
        base.size() >= fewest_for_a_level && level > 0 &&
        !policy::layout_could_explain(stats::median(base) / level))
      return "relinking changes " + metric + " by more than a layout could";
  }
  return std::nullopt;
}

void LayoutTrial::run_pair(bool evidence_wanted) {
  const Spent before = trial_.spent();
  const os::Timer timer(host_);
  std::optional<std::string> reason;
  try {
    layouts_->during(before.pairs, [&] { trial_.run_pair(Terms(picked_), evidence_wanted); });
  } catch (const Error& error) {
    reason = error.problem().cause;
  }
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
