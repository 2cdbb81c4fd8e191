#include "schedule/member.hpp"

#include <algorithm>

#include "policy/evidence/change.hpp"
#include "stats/descriptive.hpp"
#include "workload/program/runner.hpp"

namespace perfgate::schedule {
namespace {

// The metrics, such as allocations, that are no times and look worse than their rules allow.
std::set<std::string> grown_counts(const std::vector<RuledSeries>& all) {
  std::set<std::string> grown;
  for (const auto& [series, rule] : all) {
    const auto& [base, head] = series->values;
    if (series->subject.metric.unit == "s" || rule->action == Action::ignore ||
        rule->better != Direction::lower || base.empty() || head.empty())
      continue;
    if (policy::Yardstick(policy::plain_change(stats::median(base), stats::median(head)), *rule)
            .looks_worse())
      grown.insert(series->subject.metric.name);
  }
  return grown;
}

}  // namespace

Member::Member(const workload::Item& item, const policy::Policy& policy, const Options& options,
               os::Host& host)
    : heading_(item.measured), policy_(policy), options_(options) {
  if (!item.workload) return;
  bench_ = std::make_unique<Bench>(Bench{*item.workload, item.id, policy, options, host});
  ladder_ = std::make_unique<Ladder>(as_a_case(), workload().traits());
  begin_trial();
}

void Member::begin_trial() {
  if (trial_) other_seconds_ += spent().seconds;
  ladder_->begin(terms().threshold);
  layout_trial_.reset();
  auto next = std::make_unique<Trial>(*bench_, workload().case_at(bench_->id), way(), 2 * trials_++,
                                      options_.jobs);
  if (trial_) next->follow(*trial_);
  trial_ = std::move(next);
  rules_.clear();
  update_rules();
  if (has_begun_) offer_layouts();
}

void Member::offer_layouts() {
  if (auto* const layouts = workload().layouts({options_.seed, options_.sample_noise}))
    layout_trial_ = std::make_unique<LayoutTrial>(*bench_, *layouts, way(), 2 * trials_ - 1);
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
  const auto to_count = std::ranges::count(as_a_case().subjects, Origin::once, &Subject::origin);
  const std::size_t guess = workload().traits().is_harness ? usual_in_a_case : picked_.size();
  tests_ = (trial_->solo_pairs() == 0 ? guess : policy::count_tests(picked_)) +
           static_cast<std::size_t>(to_count);
}

Spent Member::spent() const {
  const Spent as_built = trial_->spent();
  const Spent relinked = layout_trial_ ? layout_trial_->trial().spent() : Spent();
  return {as_built.pairs + relinked.pairs, as_built.seconds + relinked.seconds};
}

bool Member::has_a_limit(const std::vector<Series>& all) const {
  return std::ranges::any_of(all, [&](const Series& series) {
    const policy::Rule rule = policy_.rule_for(series.subject);
    return rule.max || rule.min;
  });
}

void Member::spare_if_unaffected() {
  const auto is_whole = [](const Series& series) {
    return !series.fault && !series.values.base.empty() && !series.values.head.empty();
  };
  if (options_.measure_all || !as_a_case().can_run(Side::base) ||
      !heading_.remarks.warnings.empty() || trial_->series().empty() ||
      !std::ranges::all_of(trial_->series(), is_whole))
    return;
  std::vector<Series> named = trial_->series_without_values();
  if (!has_a_limit(named) && workload().proves_unaffected(bench_->id))
    unaffected_ = std::move(named);
}

void Member::begin(const os::Timer& clock, double share) {
  const Side leader = both_sides.at(chance().other.draw(2));
  trial_->add_seconds(workload().get_ready({leader, other(leader)}));
  const workload::PairSpec spec{.cases = {bench_->id},
                                .order = chance().solo.next(terms().warm_up),
                                .randomisation = chance().randomisation()};
  const double start = clock.seconds();
  Pair survey{.order = spec.order, .runs = workload().survey(spec), .start = start};
  survey.launch_seconds = survey.seconds = clock.seconds() - survey.start;
  ladder_->add({true, true}, survey.runs, false);
  trial_->add_survey(std::move(survey), terms());
  update_rules();
  spare_if_unaffected();
  if (!is_unaffected()) trial_->count_once();
  has_begun_ = true;
  grown_in_the_survey_ = grown_counts(picked_);

  // A limit is on the case by itself, and a corpus's means could fail on the screen's pairs.
  const workload::Traits& traits = workload().traits();
  is_screened_ = traits.is_harness && !traits.prepares_each_launch && traits.cases > 1 &&
                 !heading_.lineage.is_in_corpus && !has_a_limit(trial_->series()) &&
                 grown_in_the_survey_.empty() &&
                 !(traits.has_a_cpu_clock && terms().ask_for(policy::Schedule::lockstep));
  is_briefest_ = is_screened_;
  if (as_a_case().is_unaffected) return begin_trial();
  ladder_->begin(terms().threshold);
  offer_layouts();
  if (!is_unaffected() && !is_screened_ && is_sound()) consider_layouts(share);
}

Entrant Member::entrant(bool solo_only) const {
  Entrant entrant = trial_->entrant(terms(), plan_.as_built.evidence && !solo_only);
  Request::Kind& kind = entrant.request.kind;
  kind.is_briefest = is_briefest_;
  if (plan_.check) {
    entrant.request = {
        .kind = {.way = *plan_.check, .is_briefest = is_briefest_, .is_a_check = true},
        .holds_to_one_core =
            entrant.request.holds_to_one_core && *plan_.check == Way{way().is_whole, true}};
  } else if (const workload::Traits& traits = workload().traits();
             !is_screened_ && !trial_->overlap().has_begun() && traits.has_a_cpu_clock &&
             traits.cases > 1) {
    // Only other cases of its program may have kept it out of lockstep.
    kind.is_watched = !way().is_whole && !workload().findings().works_alone;
  }
  return entrant;
}

bool Member::can_share_with(const Member& other) const {
  return other.has_begun_ && !other.finished && !other.is_next_relinked() && way() == other.way() &&
         (way().is_whole ||
          (is_screened_ && other.is_screened_ && is_briefest_ == other.is_briefest_ &&
           as_a_case().kin == other.as_a_case().kin));
}

void Member::add(const Request::Kind& kind, Part part, bool had_all, double share) {
  workload::Faults& faults = workload().case_at(bench_->id).faults;
  if (part.inquiry && (part.inquiry->blames_the_way || kind.overlap == Overlap::none)) {
    other_seconds_ += part.seconds;
    workload::add_faults(part.inquiry->faults, faults);
    if (faults.head) return;
    if (part.is_fault_shared && is_screened_ && !kind.way.is_whole) return leave_the_screen();
    ladder_->step_past(kind.way, part.inquiry->excuse);
    return begin_trial();
  }

  if (kind.overlap != Overlap::one_core && !part.inquiry)
    ladder_->add({kind.way.is_whole || had_all, kind.way.is_long}, part.pairs.front().runs,
                 !kind.is_a_check);
  if (kind.is_a_check) {
    (kind.way.is_long ? long_check_seconds_ : other_seconds_) += part.seconds;
    workload::add_faults({part.pairs.front().runs.base.fault, part.pairs.front().runs.head.fault},
                         faults);
  } else {
    const bool trusted_slices = !trial_->overlap().are_slices_refuted();
    trial_->add(std::move(part), terms());
    update_rules();
    if (trusted_slices && trial_->overlap().are_slices_refuted()) ladder_->begin(terms().threshold);
  }
  if (faults.head) return;
  if (is_briefest_ && ladder_->has_another_level()) {
    // Launches that are merely brief may be long enough.
    is_briefest_ = false;
    ladder_->forget_the_brief();
    return begin_trial();
  }
  if (ladder_->step_down_if_refuted()) return begin_trial();
  if (!is_sound()) return;
  // A brief launch can miss a rare allocation, or divide a single one by too few iterations.
  if (workload().traits().is_harness && !is_screened_ && !way().is_long &&
      pairs_short_of(fewest_to_judge) == 0 && grown_counts(picked_) != grown_in_the_survey_) {
    ladder_->step_to({way().is_whole, true});
    return begin_trial();
  }
  if (!is_screened_) return consider_layouts(share);
  if (needs_confirming(share)) leave_the_screen();
}

void Member::leave_the_screen() {
  is_screened_ = is_briefest_ = false;
  begin_trial();
}

// Whether the screen cannot pass it, or shows a change that layout could explain.
bool Member::needs_confirming(double share) const {
  const bool has_had_its_say =
      trial_->spent().seconds >= terms().time_limit || !wants_as_built(share).anything();
  const auto asks_about_layout = [&](const RuledSeries& each) {
    return options_.sample_noise
               ? has_had_its_say
               : policy::layout_question(*each.series, *each.rule, share, has_had_its_say)
                     .has_value();
  };
  return shows_a_regression(picked_, share) ||
         (has_had_its_say && schedule::apparent_loss(picked_) > 1) ||
         (layout_trial_ && layout_trial_->moves_anything() &&
          std::ranges::any_of(picked_, asks_about_layout));
}

void Member::consider_layouts(double share) {
  if (!layout_trial_ || !layout_trial_->moves_anything() || layout_trial_->obstacle()) return;
  raise_layout_questions(trial_->series(), share, false);
  // The last word is with the pairs that are trusted, which may be fewer.
  if (!wants_as_built(share).anything())
    raise_layout_questions(trial_->measured().series, share, true);
}

void Member::raise_layout_questions(const std::vector<Series>& all, double share, bool has_ended) {
  for (const bool can_fail : {true, false}) {
    for (const Series& series : all) {
      const policy::Rule rule = policy_.rule_for(series.subject);
      if (!options_.selection.picks(series.subject) || (rule.action == Action::fail) != can_fail ||
          (has_ended && layout_trial_->decides(series.subject)))
        continue;
      std::optional<policy::LayoutQuestion> question;
      if (!options_.sample_noise) {
        const bool is_last = has_ended || trial_->spent().seconds >= rule.time_limit;
        question =
            policy::layout_question(series, rule, share, is_last, layout_trial_->decides_a_gate());
      } else if (has_ended && policy::layout_can_move(series, rule)) {
        question.emplace();
      }
      layout_trial_->ask(series, question);
    }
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

Member::Plan Member::plan_for(double share) const {
  if (!trial_ || is_unaffected() || !as_a_case().can_run(Side::head)) return {};
  Plan plan{wants_as_built(share)};
  // Slices that mislead would look like a fault of the way.
  if (!trial_->overlap().are_slices_in_doubt())
    plan.check =
        ladder_->way_to_check(!plan.as_built.anything(), long_check_seconds_ < terms().time_limit);
  plan.as_built.solo_runs = plan.as_built.solo_runs || plan.check;
  if (!plan.as_built.anything() && layout_trial_ && is_sound())
    plan.relinked = layout_trial_->wants(share);
  return plan;
}

Wants Member::wants(double share) const {
  const Plan plan = plan_for(share);
  return plan.as_built.anything() ? plan.as_built : plan.relinked;
}

void Member::plan(double share) {
  plan_ = plan_for(share);
  finished = !plan_.as_built.anything() && !plan_.relinked.anything();
}

std::size_t Member::pairs_short_of(std::size_t counted) const {
  const std::size_t wanted = terms().warm_up + counted;
  return wanted - std::min(wanted, trial_->solo_pairs());
}

bool Member::is_starved() const {
  return trial_ && !finished && as_a_case().can_run(Side::head) &&
         (pairs_short_of(fewest_to_judge) > 0 || ladder_->is_in_grave_doubt());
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
  const bool is_unfinished = trial_ && !finished && as_a_case().can_run(Side::head);
  result.is_out_of_budget = is_unfinished && !was_interrupted;
  for (Series& series : result.series) {
    series.is_picked = options_.selection.picks(series.subject);
    if (trial_ && !unaffected_) {
      series.seconds += other_seconds_ + long_check_seconds_;
      for (const std::string& note : ladder_->notes()) add_once(series.notes, note);
    }
    if (!is_unfinished) continue;
    series.notes.emplace_back(was_interrupted ? "The run was interrupted before this was finished."
                                              : "The budget ran out before this was finished.");
  }
  return result;
}

}  // namespace perfgate::schedule
