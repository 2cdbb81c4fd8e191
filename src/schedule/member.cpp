#include "schedule/member.hpp"

#include <algorithm>

namespace perfgate::schedule {

Member::Member(const workload::Item& item, const policy::Policy& policy, const Options& options,
               os::Host& host, const os::Timer& clock)
    : heading_(item.measured), policy_(policy), options_(options) {
  if (!item.workload) return;
  trial_ = std::make_unique<Trial>(*item.workload, host, clock, policy, options.seed);
  update_rules();
}

void Member::update_rules() {
  picked_.clear();
  const auto& all = trial_->series();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == rules_.size()) rules_.push_back(policy_.rule_for(all[i].subject));
    if (options_.selection.picks(all[i].subject)) picked_.push_back({&all[i], &rules_[i]});
  }
  // Guessing at what has not run keeps the earlier benchmarks from stopping too soon.
  constexpr std::size_t usual_in_a_case = 3;
  const workload::Outline& outline = trial_->workload().outline();
  const auto to_count =
      std::count_if(outline.subjects.begin(), outline.subjects.end(),
                    [](const Subject& each) { return each.origin == Origin::once; });
  const std::size_t guess = outline.is_one_case ? usual_in_a_case : picked_.size();
  tests_ = (trial_->solo_pairs() == 0 ? guess : policy::count_tests(picked_)) +
           static_cast<std::size_t>(to_count);
}

void Member::run_pair(bool evidence_wanted) {
  trial_->run_pair(terms(), evidence_wanted);
  update_rules();
}

Wants Member::wants(double share) const {
  if (!trial_ || !trial_->workload().can_run(Side::head)) return {};
  const Spent spent = trial_->spent();
  Wants wanted = wants_of(picked_, spent, share);
  if (options_.sample_noise) wanted.evidence = is_sound() && wants_a_larger_sample(picked_, spent);
  wanted.solo_runs = wanted.solo_runs || spent.pairs == 0 || spent.pairs < least_pairs ||
                     (trial_->awaits_confirmation() && wanted.confirmation);
  return wanted;
}

std::size_t Member::pairs_short_of(std::size_t counted) const {
  const std::size_t wanted = terms().warm_up + counted;
  return wanted - std::min(wanted, trial_->solo_pairs());
}

bool Member::is_starved() const {
  return trial_ && !finished && trial_->workload().can_run(Side::head) &&
         pairs_short_of(fewest_to_judge) > 0;
}

double Member::seconds_to_go(double share) const {
  return schedule::seconds_to_go(picked_, trial_->spent(), share);
}

Measured Member::measured() const {
  Measured result = trial_ ? trial_->measured() : heading_;
  result.remarks.add(heading_.remarks);
  result.is_out_of_budget = trial_ && !finished;
  for (Series& series : result.series) {
    series.is_picked = options_.selection.picks(series.subject);
    if (result.is_out_of_budget)
      series.notes.emplace_back("The budget ran out before this was finished.");
  }

  return result;
}

}  // namespace perfgate::schedule
