#include "schedule/trial.hpp"

#include <algorithm>

#include "workload/readings/renames.hpp"
#include "workload/readings/settings.hpp"

namespace perfgate::schedule {

Trial::Trial(workload::Workload& workload, os::Host& host, const os::Timer& clock,
             const policy::Policy& policy, std::uint64_t seed, std::optional<std::size_t> jobs)
    : bench_{workload,
             host,
             {seed, workload.outline().order_key},
             {~seed, workload.outline().order_key},
             jobs,
             policy.rule_for(workload.outline().heading.main).schedule},
      clock_(clock),
      table_(Origin::launches, policy, workload.outline().heading.name,
             workload.outline().heading.lineage.table),
      regions_(policy, workload.outline().heading.name, workload.outline().heading.lineage.table) {
  for (const ScheduleKind& kind : schedules()) schedules_.push_back(kind.make(bench_));
  for (const Subject& subject : workload.outline().subjects) {
    if (subject.origin == Origin::launches)
      table_.at(subject.identity(), subject.metric).subject = subject;
  }
}

void Trial::run_pair(const Terms& terms, bool evidence_wanted) {
  if (samples_.empty()) {
    const Side leader = both_sides.at(bench_.accidents.draw(2));
    seconds_ += bench_.workload.get_ready({leader, other(leader)});
  }
  std::size_t chosen = sharpest_;
  while (!schedules_[chosen]->takes_next_pair(evidence_wanted)) ++chosen;

  tried_.insert(chosen);
  mark_overtime(terms);

  const double start = clock_.seconds();
  std::vector<Pair> pairs = schedules_[chosen]->next(terms);
  const workload::Share share = bench_.workload.take_share();
  const double seconds = std::max(clock_.seconds() - start + share.seconds, 0.0);
  seconds_ += seconds;
  for (Pair& pair : pairs) {
    pair.seconds = seconds;
    samples_.push_back({std::string(schedules()[chosen].name),
                        share.order.value_or(pair.order).front(), start, seconds});
    if (pair.is_solo) take_solo_pair(pair, terms);
  }
  show_pairs(table_.series(), Trust::untested);
}

void Trial::count_once() {
  if (counted_ || bench_.workload.fault()) return;
  const os::Timer counting(bench_.host);
  counted_ = bench_.workload.count_once();
  counting_seconds_ = counting.seconds();
}

void Trial::take_solo_pair(Pair& pair, const Terms& terms) {
  workload::Workload& workload = bench_.workload;
  ++solo_pairs_;
  conduct_.pair_seconds = std::max(conduct_.pair_seconds, pair.seconds);
  for (const Side side : both_sides) {
    const workload::Run& run = pair.runs[side];
    if (run.fault) workload.fail(side, *run.fault);
    conduct_.is_parallel = conduct_.is_parallel || run.usage.was_parallel();
    if (solo_pairs_ == 1) regions_.choose_from(run.figures.results);
  }
  // Before the series grow, as `terms` refers to them.
  for (const auto& schedule : schedules_) schedule->observe(pair, terms);
  workload::tell_settings_apart({std::span(&pair.runs.base.figures.results, 1),
                                 std::span(&pair.runs.head.figures.results, 1)});
  workload::rename(workload.outline().renames, pair.runs.base.figures.results,
                   pair.runs.head.figures.results);
  for (const Side side : both_sides) {
    if (workload.can_run(side)) record(side, pair.runs[side].figures);
  }
}

void Trial::add_readings(Side side, workload::Figures& figures,
                         workload::SeriesTable& table) const {
  for (const Reading& reading : figures.readings) table.add_run(side, reading);
  for (Reading& reading : figures.results.readings) {
    reading.identity.name.insert(0, bench_.workload.outline().heading.name + "/");
    table.add_run(side, reading);
  }
}

std::vector<Series> Trial::series_named_in(workload::Figures figures) const {
  workload::SeriesTable table = table_;
  add_readings(Side::head, figures, table);
  std::vector<Series> all;
  for (const Series& series : table.series()) all.push_back({.subject = series.subject});
  for (const Subject& subject : bench_.workload.outline().subjects) {
    if (subject.origin == Origin::once) all.push_back({.subject = subject});
  }
  return all;
}

void Trial::record(Side side, workload::Figures& figures) {
  const std::string& name = bench_.workload.outline().heading.name;
  add_readings(side, figures, table_);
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

std::size_t Trial::show_pairs(std::vector<Series>& all, Trust least) const {
  std::size_t chosen = sharpest_;
  const Schedule* passed_over = nullptr;
  for (; schedules_[chosen]->trust() < least; ++chosen) {
    if (passed_over == nullptr && schedules_[chosen]->trust() != Trust::refuted)
      passed_over = schedules_[chosen].get();
  }
  for (Series& series : all) {
    const Metric& metric = series.subject.metric;
    series.sharp = schedules_[chosen]->values_of(metric);
    series.unconfirmed =
        passed_over != nullptr ? passed_over->values_of(metric) : Sides<std::vector<double>>();
    series.schedules_tried = tried_.size();
  }
  return chosen;
}

std::size_t Trial::sharp_pairs() const {
  std::size_t pairs = 0;
  for (const Series& each : series()) pairs = std::max(pairs, each.sharp.head.size());
  return pairs;
}

bool Trial::awaits_confirmation() const {
  return std::ranges::any_of(std::span(schedules_).subspan(sharpest_), [](const auto& each) {
    return each->trust() == Trust::awaits_solo_pairs;
  });
}

std::vector<std::string> Trial::settle_schedule(Measured& measured) const {
  const std::size_t chosen = show_pairs(measured.series, Trust::full);
  std::vector<std::string> reasons;
  std::vector<std::string> notes;
  bool is_worth_saying = false;
  for (std::size_t place = 0; place <= chosen; ++place) {
    const Standing standing = schedules_[place]->standing();
    if (!standing.reason.empty()) reasons.push_back(standing.reason);
    if (standing.note) notes.push_back(*standing.note);
    is_worth_saying = is_worth_saying || standing.is_worth_saying;
    if (standing.can_share_a_core) measured.conduct.can_share_a_core = true;
  }
  const std::string reason = join(reasons, "; ");
  for (Series& series : measured.series) {
    const bool is_left_out = series.sharp.head.empty() && chosen + 1 < schedules().size();
    series.schedule = (is_left_out ? schedules().back() : schedules()[chosen]).name;
    series.schedule_reason = is_left_out ? "only solo runs can give it" : reason;
  }
  if (is_worth_saying && !measured.fault)
    measured.remarks.asides.push_back(notes.emplace_back(schedules_[chosen]->announce(reason)));
  return notes;
}

Measured Trial::measured() const {
  const workload::Findings findings = bench_.workload.findings();
  Measured measured = bench_.workload.outline().heading;
  measured.series = workload::SeriesTable(table_).finished();
  measured.samples = samples_;
  measured.fault = bench_.workload.fault();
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
    wanted.evidence = !trial.workload().fault() && wants_a_larger_sample(series, trial.spent());
  wanted.solo_runs = wanted.solo_runs || (trial.awaits_confirmation() && wanted.confirmation);
  return wanted;
}

}  // namespace perfgate::schedule
