#include "schedule/trial.hpp"

#include <algorithm>

#include "policy/evidence/looks.hpp"
#include "workload/program/runner.hpp"
#include "workload/readings/renames.hpp"
#include "workload/readings/rounds.hpp"
#include "workload/readings/settings.hpp"

namespace perfgate::schedule {

Trial::Trial(const Bench& bench, workload::Case& own, Way way, std::uint64_t number,
             std::optional<std::size_t> jobs)
    : chance(bench.options.seed + number, own.heading.main.benchmark),
      bench_(bench),
      case_(own),
      overlap_(bench.workload, bench.host, way, own.seconds(way), jobs),
      table_(Origin::launches, bench.policy, own.heading.name, own.heading.lineage.table),
      regions_(bench.policy, own.heading.name, own.heading.lineage.table),
      conduct_{.way = way} {
  for (const Subject& subject : own.subjects) {
    if (subject.origin == Origin::launches) series_for(subject).subject = subject;
  }
}

void Trial::follow(const Trial& earlier) {
  for (const Series& each : earlier.series()) {
    if (!each.values.head.empty()) series_for(each.subject);
  }
  overlap_.follow(earlier.overlap_);
  excuses_ = earlier.excuses_;
}

Entrant Trial::entrant(const Terms& terms, bool evidence_wanted) const {
  return {bench_.id,
          overlap_.next(terms, evidence_wanted),
          {case_.can_run(Side::base), case_.can_run(Side::head)},
          terms};
}

void Trial::add_survey(Pair pair, const Terms& terms) {
  seconds_ += pair.seconds;
  add_solo(pair, terms, !bench_.workload.traits().is_harness);
}

void Trial::add(Part part, const Terms& terms) {
  mark_overtime(terms);
  seconds_ += part.seconds;
  if (part.inquiry) {
    workload::add_faults(part.inquiry->faults, case_.faults);
    overlap_.rule_out("it fails when two copies run at once");
    if (!part.inquiry->excuse.empty()) excuses_.push_back(part.inquiry->excuse);
  } else if (Pair& pair = part.pairs.front(); pair.overlap == Overlap::one_core) {
    schedules_tried_ = 2;
    for (const Pair& each : part.pairs)
      samples_.push_back(
          {name_of(policy::Schedule::lockstep), each.order.front(), each.start, each.seconds});
    overlap_.add_round(part.pairs);
  } else if (pair.overlap == Overlap::none) {
    if (solo_pairs_ == 1) bench_.workload.review_second_pair(pair.order, pair.runs);
    add_solo(pair, terms, true);
  } else if (overlap_.add_sliced(pair)) {
    lead_effects_.restore(table_.series());
    lead_effects_.add(sliced_.emplace_back(solo_pairs_), pair.order.front());
    workload::pair_up_rounds(pair.runs.base.figures.results, pair.runs.head.figures.results);
    add_solo(pair, terms, true);
    lead_effects_.remove(table_.series());
  }
  if (overlap_.are_slices_refuted() && !sliced_.empty()) drop_the_sliced();
  const Lockstep* const lockstep = overlap_.lockstep();
  show_lockstep(table_.series(), lockstep != nullptr && !lockstep->doubt());
}

void Trial::drop_the_sliced() {
  for (; !sliced_.empty(); sliced_.pop_back(), --solo_pairs_) {
    table_.drop_pair(sliced_.back());
    samples_.erase(samples_.begin() + static_cast<std::ptrdiff_t>(sliced_.back()));
  }
  lead_effects_ = {};
  schedules_tried_ = 2;
}

void Trial::count_once() {
  if (counted_ || fault()) return;
  const os::Timer counting(bench_.host);
  counted_ = bench_.workload.count_once();
  counting_seconds_ = counting.seconds();
}

void Trial::add_solo(Pair& pair, const Terms& terms, bool is_like_the_others) {
  ++solo_pairs_;
  samples_.push_back(
      {name_of(policy::Schedule::interleaved), pair.order.front(), pair.start, pair.seconds});
  auto& [base, head] = pair.runs;
  workload::add_faults({base.fault, head.fault}, case_.faults);
  if (solo_pairs_ == 1) {
    for (const Side side : both_sides) regions_.choose_from(pair.runs[side].figures.results);
  }
  if (is_like_the_others) {
    conduct_.pair_seconds = std::max(conduct_.pair_seconds, pair.launch_seconds);
    conduct_.is_parallel =
        conduct_.is_parallel || base.usage.was_parallel() || head.usage.was_parallel();
    least_pair_seconds_ = std::min(pair.seconds, least_pair_seconds_.value_or(pair.seconds));
  }
  // Before the series grow, as `terms` refers to them.
  if (is_like_the_others && pair.overlap == Overlap::none) {
    overlap_.add_solo(pair, terms, case_.can_run(Side::base),
                      solo_pairs_ <= std::max<std::size_t>(terms.warm_up, 1) || head.file_use);
  }

  workload::tell_settings_apart(
      {std::span(&base.figures.results, 1), std::span(&head.figures.results, 1)});
  workload::rename(bench_.workload.traits().renames, base.figures.results, head.figures.results);
  for (const Side side : both_sides) {
    if (case_.can_run(side)) record(side, pair.runs[side].figures);
  }
  for (Series& series : table_.series())
    series.has_costly_pairs = least_pair_seconds_ > policy::costly_pair_seconds;
}

std::vector<Series> Trial::series_without_values() const {
  std::vector<Series> all;
  for (const Series& each : series()) all.push_back({.subject = each.subject});
  for (const Subject& subject : case_.subjects) {
    if (subject.origin == Origin::once) all.push_back({.subject = subject});
  }
  return all;
}

void Trial::record(Side side, workload::Figures& figures) {
  const std::string& name = case_.heading.name;
  for (const Reading& reading : figures.readings) table_.add_run(side, reading);
  for (Reading& reading : figures.results.readings) {
    reading.identity.name.insert(0, name + "/");
    table_.add_run(side, reading);
  }
  regions_.add_run(side, figures.results, table_);
  for (formats::Absence& absence : figures.results.absences) {
    absence.identity.name.insert(0, name + "/");
    table_.add_absence(side, absence);
  }
  for (const workload::MissingFigure& missing : figures.missing)
    workload::SeriesTable::blame(table_.at({name}, missing.metric), missing.fault);
  table_.check_for_gaps(side, solo_pairs_);
}

void Trial::mark_overtime(const Terms& terms) {
  for (const auto& [series, rule] : terms.all) {
    if (seconds_ >= rule->time_limit && !rule->runs &&
        solo_pairs_ >= rule->drop_first + rule->min_runs)
      table_.at(series->subject.identity(), series->subject.metric).is_overtime = true;
  }
}

void Trial::show_lockstep(std::vector<Series>& all, bool is_believed) const {
  for (Series& series : all) {
    series.sharp = series.unconfirmed = {};
    (is_believed ? series.sharp : series.unconfirmed) = overlap_.values_of(series.subject.metric);
    series.schedules_tried = schedules_tried_;
  }
}

std::size_t Trial::sharp_pairs() const {
  std::size_t pairs = 0;
  for (const Series& each : series()) pairs = std::max(pairs, each.sharp.head.size());
  return pairs;
}

bool Trial::awaits_confirmation() const {
  return overlap_.lockstep() != nullptr && overlap_.lockstep()->awaits_solo_pairs();
}

std::vector<std::string> Trial::settle_schedule(Measured& measured) const {
  using policy::Schedule;
  const bool is_in_lockstep = overlap_.lockstep() != nullptr && overlap_.lockstep()->is_confirmed();
  show_lockstep(measured.series, is_in_lockstep);
  const auto [reason, is_worth_saying, can_share_a_core] = overlap_.account();
  measured.conduct.can_share_a_core = can_share_a_core;
  for (Series& series : measured.series) {
    const bool is_solo = series.sharp.head.empty();
    series.needs_company = conduct_.way.is_whole;
    series.schedule = name_of(is_solo ? Schedule::interleaved : Schedule::lockstep);
    series.schedule_reason = is_solo && is_in_lockstep ? "only solo runs can give it" : reason;
  }
  std::vector<std::string> notes = excuses_;
  if (is_worth_saying && !measured.fault) {
    measured.remarks.asides.push_back(notes.emplace_back(
        is_in_lockstep ? "In lockstep, as " + reason + ". The times shown are solo times."
                       : "Interleaved, as " + reason + "."));
  }
  return notes;
}

Measured Trial::measured() const {
  const workload::Findings findings = bench_.workload.findings();
  Measured measured = case_.heading;
  measured.series = workload::SeriesTable(table_).finished();
  measured.samples = samples_;
  measured.fault = fault();
  measured.remarks = findings.remarks;
  if (const std::string notice = table_.notice(); !notice.empty())
    measured.remarks.notices.push_back(measured.name + ": " + notice);
  measured.conduct = conduct_;
  measured.profiles = regions_.mean_profiles();
  if (samples_.empty()) return measured;

  std::vector<std::string> notes;
  for (const Warning& warning : findings.remarks.warnings) {
    if (!measured.allows(warning.kind)) notes.push_back(warning.text);
  }
  for (const std::string& note : findings.notes) add_once(notes, note);
  for (const std::string& note : case_.notes) add_once(notes, note);
  const std::vector<std::string> on_the_schedule = settle_schedule(measured);
  for (Series& series : measured.series) {
    series.seconds = seconds_;
    series.iterations = findings.iterations;
    series.notes.insert(series.notes.end(), notes.begin(), notes.end());
    series.notes.insert(series.notes.end(), on_the_schedule.begin(), on_the_schedule.end());
  }
  for (Series series : counted_.value_or(std::vector<Series>())) {
    series.seconds = counting_seconds_;
    series.notes.insert(series.notes.end(), notes.begin(), notes.end());
    measured.series.push_back(std::move(series));
  }
  return measured;
}

Wants wants_of_trial(const Trial& trial, const std::vector<RuledSeries>& series, double share,
                     bool samples_noise) {
  Wants wanted = wants_of(series, trial.spent(), share);
  if (samples_noise)
    wanted.evidence = !trial.fault() && wants_a_larger_sample(series, trial.spent());
  wanted.solo_runs = wanted.solo_runs || trial.overlap().are_slices_in_doubt() ||
                     (trial.awaits_confirmation() && wanted.confirmation);
  return wanted;
}

}  // namespace perfgate::schedule
