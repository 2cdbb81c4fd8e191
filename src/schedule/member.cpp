#include "schedule/member.hpp"

#include <algorithm>

namespace perfgate::schedule {

Member::Member(const workload::Item& item, const policy::Policy& policy, const Options& options,
               os::Host& host, const os::Timer& clock)
    : heading_(item.measured),
      policy_(policy),
      options_(options),
      host_(host),
      clock_(clock),
      workload_(item.workload.get()) {
  if (workload_ != nullptr) begin_trial();
}

void Member::begin_trial() {
  layout_trial_.reset();
  trial_ =
      std::make_unique<Trial>(*workload_, host_, clock_, policy_, options_.seed, options_.jobs);
  rules_.clear();
  update_rules();
}

Terms Member::terms() const {
  Terms terms(picked_);
  terms.threshold = std::min(terms.threshold, threshold_of_means_);
  return terms;
}

void Member::add_rule_for(const Subject& subject) {
  rules_.push_back(policy_.rule_for(subject));
  if (!heading_.lineage.is_in_corpus || subject.metric.usual.is_detail) return;
  const policy::Rule of_mean = policy_.rule_for(heading_.lineage.mean_of(subject));
  if (of_mean.action != Action::ignore)
    threshold_of_means_ = std::min(threshold_of_means_, of_mean.threshold);
}

void Member::update_rules() {
  picked_.clear();
  const auto& all = trial_->series();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == rules_.size()) add_rule_for(all[i].subject);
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

Spent Member::spent() const {
  const Spent as_built = trial_->spent();
  const Spent relinked = layout_trial_ ? layout_trial_->trial().spent() : Spent();
  return {as_built.pairs + relinked.pairs, as_built.seconds + relinked.seconds};
}

bool Member::may_spare() const {
  return !options_.measure_all && !has_begun_ && workload_->can_run(Side::base) &&
         heading_.remarks.warnings.empty();
}

bool Member::has_a_limit(const std::vector<Series>& all) const {
  return std::ranges::any_of(all, [&](const Series& series) {
    const policy::Rule rule = policy_.rule_for(series.subject);
    return rule.max || rule.min;
  });
}

bool Member::spare_before_any_launch() {
  auto figures = may_spare() ? workload_->known_as_unaffected() : std::nullopt;
  if (!figures) return false;
  std::vector<Series> named = trial_->series_named_in(std::move(*figures));
  if (!has_a_limit(named)) unaffected_ = std::move(named);
  return is_unaffected();
}

bool Member::spare_after_the_first_pair() {
  const auto is_whole = [](const Series& series) {
    return !series.fault && !series.values.base.empty() && !series.values.head.empty();
  };
  if (!may_spare() || trial_->series().empty() || !std::ranges::all_of(trial_->series(), is_whole))
    return false;
  std::vector<Series> named = trial_->series_named_in({});
  if (!has_a_limit(named) && workload_->proves_unaffected()) unaffected_ = std::move(named);
  return is_unaffected();
}

void Member::run_pair_as_built(bool evidence_wanted) {
  if (!spare_before_any_launch()) {
    trial_->run_pair(terms(), evidence_wanted);
    if (!spare_after_the_first_pair()) trial_->count_once();
  }
  has_begun_ = true;
  update_rules();
  if (trial_->spent().pairs != 1) return;
  if (auto layouts = workload_->layouts({options_.seed, options_.sample_noise})) {
    layout_trial_ = std::make_unique<LayoutTrial>(*workload_, std::move(layouts), policy_, options_,
                                                  host_, clock_);
  }
}

void Member::run_pair_in_any_company(bool evidence_wanted) {
  if (workload_->sharing() != workload::Sharing::every_pair)
    return run_pair_as_built(evidence_wanted);
  const bool is_apart = alone_.wants_a_plain_pair(terms().threshold);
  workload_->keep_apart(is_apart);
  run_pair_as_built(evidence_wanted);
  workload_->keep_apart(false);
  if (trial_->solo_pairs() < 2 || trial_->series().empty()) return;
  if (const auto& [base, head] = trial_->series().front().values; !base.empty() && !head.empty())
    alone_.add(is_apart, base.back(), head.back());
}

void Member::run_pair(bool evidence_wanted, double share) {
  if (layout_trial_ && layout_trial_->wants(share).anything() && !wants_as_built(share).anything())
    return layout_trial_->run_pair(evidence_wanted);
  run_pair_in_any_company(evidence_wanted);
  if (is_unaffected() || !is_sound()) return;
  const workload::Sharing sharing = workload_->sharing();
  if (sharing != workload::Sharing::none && needs_own_launches(share)) {
    workload_->stop_sharing();
    if (trial_->solo_pairs() > 1 || sharing == workload::Sharing::every_pair) {
      begin_trial();
      run_pair_as_built(evidence_wanted);
    }
  }
  if (is_sound()) consider_layouts(share);
}

// What else runs in a launch may cause a loss or hide one, so shared launches may only give a pass
// that launches of its own do not speak against.
bool Member::needs_own_launches(double share) const {
  const bool has_had_its_say =
      trial_->spent().seconds >= terms().time_limit || !wants_as_built(share).anything();
  const bool began_alone = workload_->sharing() == workload::Sharing::after_the_first_pair;
  return has_a_limit(trial_->series()) || shows_a_regression(picked_, share) ||
         alone_.has_failed(terms().threshold) ||
         (has_had_its_say &&
          (schedule::apparent_loss(picked_) > 1 || (began_alone && first_pair_is_worst(picked_))));
}

bool Member::has_a_pair_waiting(double share) const {
  return !finished && workload_->has_a_pair_waiting() && wants(share).anything() &&
         wants_as_built(share).anything();
}

void Member::set_finished(bool is_finished) {
  finished = is_finished;
  workload_->want_more_pairs(!is_finished);
}

void Member::consider_layouts(double share) {
  if (!layout_trial_ || !layout_trial_->moves_anything() || layout_trial_->obstacle()) return;
  raise_layout_questions(trial_->series(), share, false);
  // The last word is with the pairs that are trusted, which may be fewer.
  if (!wants_as_built(share).anything())
    raise_layout_questions(trial_->measured().series, share, true);
}

void Member::raise_layout_questions(const std::vector<Series>& all, double share, bool has_ended) {
  for (const Series& series : all) {
    if (!options_.selection.picks(series.subject)) continue;
    if (has_ended && layout_trial_->decides(series.subject)) continue;
    const policy::Rule rule = policy_.rule_for(series.subject);
    std::optional<policy::LayoutQuestion> question;
    if (!options_.sample_noise) {
      const bool is_last = has_ended || trial_->spent().seconds >= rule.time_limit;
      question = policy::layout_question(series, rule, share, is_last);
    } else if (has_ended && policy::layout_can_move(series, rule)) {
      question.emplace();
    }
    layout_trial_->ask(series, question);
  }
}

bool Member::lacks(const Quota& quota) const {
  const std::size_t sharp = trial_->sharp_pairs();
  return trial_->solo_pairs() < quota.solo ||
         (sharp > 0 ? terms().warm_up + sharp : trial_->solo_pairs()) < quota.compared;
}

Wants Member::wants_as_built(double share) const {
  std::vector<RuledSeries> own = picked_;
  // A limit is on the program as built.
  std::erase_if(own, [&](const RuledSeries& each) {
    return layout_trial_ && layout_trial_->decides(each.series->subject) && !each.rule->max &&
           !each.rule->min;
  });
  Wants wanted = wants_of_trial(*trial_, own, share, options_.sample_noise);
  wanted.evidence = wanted.evidence || lacks({.compared = least.compared});
  // The mean may need more than its file did, and has no use for pairs that are not confirmed.
  const bool is_needed = least.compared > 0 && trial_->awaits_confirmation() &&
                         trial_->spent().seconds < terms().time_limit;
  wanted.solo_runs =
      wanted.solo_runs || is_needed || lacks({.solo = least.solo}) || trial_->spent().pairs == 0 ||
      (own.size() < picked_.size() && wants_of(picked_, trial_->spent(), share).solo_runs);
  return wanted;
}

Wants Member::wants(double share) const {
  if (!trial_ || is_unaffected() || !workload_->can_run(Side::head)) return {};
  const Wants as_built = wants_as_built(share);
  return as_built.anything() || !layout_trial_ || !is_sound() ? as_built
                                                              : layout_trial_->wants(share);
}

std::size_t Member::pairs_short_of(std::size_t counted) const {
  const std::size_t wanted = terms().warm_up + counted;
  return wanted - std::min(wanted, trial_->solo_pairs());
}

bool Member::is_starved() const {
  return trial_ && !finished && trial_->workload().can_run(Side::head) &&
         pairs_short_of(fewest_to_judge) > 0;
}

bool Member::is_over_layouts() const {
  return layout_trial_ && !layout_trial_->obstacle() && layout_trial_->trial().spent().pairs > 0;
}

double Member::apparent_loss() const {
  return schedule::apparent_loss(is_over_layouts() ? layout_trial_->picked() : picked_);
}

double Member::seconds_to_go(double share) const {
  if (is_over_layouts())
    return schedule::seconds_to_go(layout_trial_->picked(), layout_trial_->trial().spent(), share);
  return schedule::seconds_to_go(picked_, trial_->spent(), share);
}

Measured Member::measured(bool was_interrupted) const {
  Measured result = trial_ ? trial_->measured() : heading_;
  result.remarks.add(heading_.remarks);
  if (layout_trial_ && layout_trial_->moves_anything()) layout_trial_->add_to(result.series);
  if (unaffected_) {
    result.series = *unaffected_;
    result.remarks.notices.clear();
    for (Series& series : result.series) series.is_unaffected = true;
  }
  const bool is_unfinished = trial_ && !finished;
  result.is_out_of_budget = is_unfinished && !was_interrupted;
  for (Series& series : result.series) {
    series.is_picked = options_.selection.picks(series.subject);
    if (!is_unfinished) continue;
    series.notes.emplace_back(was_interrupted ? "The run was interrupted before this was finished."
                                              : "The budget ran out before this was finished.");
  }
  return result;
}

}  // namespace perfgate::schedule
