#include "measure/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/calibration.hpp"
#include "measure/inspection.hpp"
#include "measure/instructions.hpp"
#include "measure/renames.hpp"
#include "os/machine.hpp"
#include "util/stopwatch.hpp"
#include "util/text.hpp"

namespace perfgate::measure {
namespace {

constexpr std::size_t page_bytes = 4096;

// Where a file's place in memory is too small an effect to pass the threshold.
constexpr double threshold_above_placement = 0.05;

// Lockstep needs about this many pairs of both kinds to reach its first verdict.
constexpr double pairs_for_lockstep = 15;

bool overwrites_a_shared_file(const os::FileUse& use, const workspace::Site& site) {
  return std::any_of(use.overwritten.begin(), use.overwritten.end(), [&](const fs::path& file) {
    const bool harmless = file.parent_path().filename() == "__pycache__";
    return !harmless && !path_within(file, site.entry);
  });
}

}  // namespace

Trial::Trial(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
             TrialContext& context, std::optional<CaseDriver> driver)
    : benchmark_(benchmark),
      workspace_(workspace),
      preparation_(context.preparation),
      solo_order_(context.seed, benchmark.title()),
      lockstep_order_(~context.seed, benchmark.title()),
      runners_{{benchmark, workspace, Side::base, context.on_tick},
               {benchmark, workspace, Side::head, context.on_tick}},
      driver_(std::move(driver)),
      faults_{driver_ ? driver_->program->base_fault : workspace.tree(Side::base).fault,
              workspace.tree(Side::head).fault},
      table_(Origin::launches, benchmark.name, benchmark.table),
      regions_(context.policy, benchmark.name, benchmark.table) {
  for (const Subject& subject : benchmark.subjects()) {
    if (subject.origin == Origin::launches)
      table_.at(subject.identity(), subject.metric).subject = subject;
  }
}

void Trial::get_ready(std::array<Side, 2> order) {
  if (!driver_) {
    setups_ = preparation_.prepare(benchmark_, workspace_, runners_, order, faults_);
    if (!benchmark_.has_iterations()) return;
    const Stopwatch watch;
    if (auto note = calibrate_iterations(benchmark_, runners_, faults_); !note.empty())
      notes_.push_back(note);
    spent_.seconds += watch.seconds();
    return;
  }
  setups_ = driver_->program->setups;
  const Stopwatch watch;
  length_note_ = driver_->calibrate(benchmark_, runners_);
  spent_.seconds += watch.seconds();
  const auto& [base, head] = driver_->names;
  if (!base.empty() && base != head) notes_.push_back("Base calls it " + quote(base) + ".");
}

void Trial::run_pair(const ScheduleTerms& terms, bool evidence_wanted) {
  if (evidence_wanted && audit_ && !audit_->solo_is_due()) {
    run_lockstep_pair(terms);
  } else {
    run_solo_pair(terms);
  }
  ++spent_.pairs;
  if (fault()) audit_->rule_out("a side failed");
  publish_lockstep_pairs();
  if (spent_.pairs == 1 && benchmark_.counts_instructions && !fault()) {
    const Stopwatch watch;
    instructions_ = count_instructions(benchmark_.subjects().back(), runners_);
    instructions_->seconds = watch.seconds();
  }
}

// Copying in the pair's order also passes freed pages from one side to the other.
void Trial::vary_what_is_accidental(std::array<Side, 2> order, const ScheduleTerms& terms) {
  // Instructions do not depend on where the stack is, but do on the length of the environment.
  const std::size_t padding =
      benchmark_.format == "callgrind" ? 0 : lockstep_order_.draw(page_bytes);
  const bool copy = terms.threshold < threshold_above_placement ||
                    (copies_.base.are_cheap() && copies_.head.are_cheap());
  for (const Side side : order) {
    runners_[side].pad_environment(padding);
    if (!copy || copies_[side].renew()) continue;
    add_once(notes_,
             "Its program could not be copied afresh between runs, so a change of a percent or two "
             "may come from where the file lies in memory.");
  }
}

void Trial::run_solo_pair(const ScheduleTerms& terms) {
  const auto order = solo_order_.next(terms.warm_up);
  const bool first = solo_pairs_ == 0;
  if (first) get_ready(order);
  const Stopwatch watch;
  vary_what_is_accidental(order, terms);
  const int core = core_choice_.next();
  for (const Side side : both_sides) runners_[side].hold_to(core);
  Sides<Run> runs = first ? launch_and_inspect(order) : launch_both(order, false);
  spent_.seconds += watch.seconds();
  longest_solo_pair_ = std::max(longest_solo_pair_, watch.seconds());
  ++solo_pairs_;
  for (const Side side : both_sides) {
    if (runs[side].fault) faults_[side] = runs[side].fault;
    was_parallel_ = was_parallel_ || runs[side].usage.was_parallel();
    if (first) regions_.choose_from(runs[side].figures.results);
  }
  if ((driver_ || benchmark_.function || benchmark_.is_in_corpus) && !first)
    core_choice_.learn_from({runs.base.usage, runs.head.usage});
  rename(benchmark_.renames, runs.base.figures.results, runs.head.figures.results);
  for (const Side side : both_sides) {
    if (can_run(side)) record(side, std::move(runs[side].figures));
  }
  if (first) {
    learn_from_first_pair(runs, terms);  // Being watched, it blocks too often to be audited.
  } else if (solo_pairs_ > terms.warm_up && can_run(Side::base)) {
    audit_->add_solo({runs.base.usage, runs.head.usage});
  }
}

void Trial::learn_from_first_pair(const Sides<Run>& runs, const ScheduleTerms& terms) {
  audit_.emplace(terms.threshold, terms.insisted, os::available_memory());
  explains_schedule_ = !terms.obstacle || terms.insisted;
  if (terms.obstacle) audit_->rule_out(*terms.obstacle);
  if (!terms.insisted &&
      (runs.base.usage.wall_seconds + runs.head.usage.wall_seconds) * pairs_for_lockstep >
          terms.time_limit) {
    audit_->rule_out("the time limit has no room for both kinds of run");
  }
  if (fault() || !runs.base.file_use || !runs.head.file_use) return;

  const Sides<os::FileUse> use{*runs.base.file_use, *runs.head.file_use};
  if (auto note = note_if_identical(use, workspace_)) notes_.push_back(std::move(*note));
  if (auto warning = benchmark_.function ? warn_if_optimised_away(*benchmark_.function, workspace_)
                                         : std::nullopt)
    add_once(warnings_, *warning);
  for (const Side side : both_sides) {
    const workspace::Site& site = workspace_.tree(side).site;
    if (auto warning = benchmark_.is_in_corpus ? warn_of_own_input(use[side], site) : std::nullopt)
      add_once(warnings_, *warning);
    // On Slurm, other jobs may be running the same files.
    if (!benchmark_.allocation) copies_[side] = {use[side], site.tree};
    if (overwrites_a_shared_file(use[side], site)) {
      audit_->rule_out("it writes to a file outside its tree, which two copies would share");
    }
  }
}

// A failure that is seen only in lockstep is no failure: two copies may clash over a port or a
// lock.
void Trial::run_lockstep_pair(const ScheduleTerms& terms) {
  const Stopwatch watch;
  const auto order = lockstep_order_.next(0);
  vary_what_is_accidental(order, terms);
  const std::vector<int> cores = os::allowed_cores();
  std::vector<os::Launch> launches;
  for (const Side side : order) {
    if (auto launch = runners_[side].prepared_launch()) launches.push_back(std::move(*launch));
  }
  std::vector<os::Finished> finished;
  if (launches.size() == order.size() && !cores.empty()) {
    const os::Turns turns{cores[lockstep_order_.draw(cores.size())], audit_->turn_seconds()};
    for (os::Launch& launch : launches) {
      launch.turns = turns;
      launch.timeout = 10 * longest_solo_pair_ + 1;
    }
    finished = os::run_together(launches);
  }
  spent_.seconds += watch.seconds();

  if (finished.empty() || finished[0].failure || finished[1].failure) {
    return audit_->rule_out("it fails when two copies run at once");
  }
  Pair pair;
  for (std::size_t i = 0; i < order.size(); ++i) pair[order.at(i)] = finished[i].usage;
  audit_->add_lockstep(pair);
}

// Solo runs have shown that CPU time stands for wall time.
void Trial::publish_lockstep_pairs() {
  for (Series& series : table_.series()) {
    series.sharp = {};
    if (audit_->doubt()) continue;
    const bool is_size = series.subject.metric.unit == "B";
    for (const Pair& pair : audit_->lockstep_pairs()) {
      for (const Side side : both_sides) {
        series.sharp[side].push_back(
            is_size ? pair[side].peak_bytes : pair[side].cpu_seconds / runners_[side].iterations());
      }
    }
  }
}

bool Trial::awaits_confirmation() const {
  return audit_ && audit_->awaits_solo_pairs();
}

Sides<Run> Trial::launch_both(std::array<Side, 2> order, bool watch_files) {
  Sides<Run> runs;
  for (const Side side : order) {
    if (!can_run(side)) continue;
    runs[side] = runners_[side].run(watch_files);
    const auto& use = runs[side].file_use;
    if (runs[side].fault && use && use->disturbed && runs[side].fault->kind != FaultKind::timeout) {
      runs[side] = runners_[side].run(false);
    }
  }
  return runs;
}

Sides<Run> Trial::launch_and_inspect(std::array<Side, 2> order) {
  Sides<Run> runs = launch_both(order, true);
  if (const auto notes = steer_imports(runs, runners_, workspace_); !notes.empty()) {
    notes_.insert(notes_.end(), notes.begin(), notes.end());
    runs = launch_both(order, true);
  }
  for (const Side side : both_sides) {
    if (!can_run(side)) continue;
    const Provenance found = inspect(benchmark_.name, side, runs[side], workspace_, setups_);
    if (found.fault) faults_.head = found.fault;
    for (const auto& warning : found.warnings) add_once(warnings_, warning);
  }
  if (faults_.head) return {};
  return runs;
}

void Trial::record(Side side, Figures figures) {
  for (const Reading& reading : figures.readings) table_.add_run(side, reading);
  for (Reading& reading : figures.results.readings) {
    reading.identity.name.insert(0, benchmark_.name + "/");
    table_.add_run(side, reading);
  }
  regions_.add_run(side, figures.results, table_);
  for (formats::Absence& absence : figures.results.absences) {
    absence.identity.name.insert(0, benchmark_.name + "/");
    table_.add_absence(side, absence);
  }
  for (const MissingFigure& missing : figures.missing) {
    SeriesTable::blame(table_.at({benchmark_.name}, missing.metric), missing.fault);
  }
  table_.check_for_gaps(side, solo_pairs_);
}

std::vector<Series> Trial::finished_series() const {
  std::vector<std::string> notes = warnings();
  for (const auto& note : notes_) add_once(notes, note);
  for (const Side side : both_sides) {
    for (const auto& note : runners_[side].notes()) add_once(notes, note);
  }
  std::vector<Series> all = table_.finished();
  if (instructions_) {
    all.push_back(*instructions_);
    all.back().notes.insert(all.back().notes.end(), notes.begin(), notes.end());
  }
  if (!audit_) return all;

  const bool lockstep = audit_->is_confirmed();
  std::string reason =
      lockstep ? "solo runs agree with it, and show no waiting or parallelism"
               : audit_->doubt().value_or("too few solo runs fitted in to confirm lockstep");
  if (core_choice_.holds_to_one()) reason += "; each pair ran on one core, as it has one thread";
  if (explains_schedule_ && !fault()) {
    notes.push_back(lockstep ? "In lockstep, as " + reason + ". The times shown are solo times."
                             : "Interleaved, as " + reason + ".");
  }
  for (Series& series : all) {
    if (series.subject.origin != Origin::launches) continue;
    if (!lockstep) series.sharp = {};
    series.schedule =
        name_of(lockstep ? policy::Schedule::lockstep : policy::Schedule::interleaved);
    series.schedule_reason = reason;
    series.seconds = spent_.seconds;
    if (benchmark_.has_iterations()) series.iterations = runners_.head.iterations();
    series.notes.insert(series.notes.end(), notes.begin(), notes.end());
  }
  return all;
}

Recording Trial::profile() {
  const bool may_run_together = audit_ && (!audit_->doubt() || !audit_->lockstep_pairs().empty());
  const ProfilingTerms terms{longest_solo_pair_, !was_parallel_, may_run_together};
  if (driver_) {
    // The harness's own start-up should be a small part of the profile.
    constexpr double sample_seconds = 0.25;
    config::Benchmark longer = benchmark_;
    longer.min_sample_time = std::max(sample_seconds, benchmark_.min_sample_time.value_or(0));
    driver_->calibrate(longer, runners_);
  }
  Recording recording = record_profiles(runners_, terms);
  recording.fixes_its_work = driver_ ? driver_->can_fix_iterations() : benchmark_.has_iterations();
  return recording;
}

std::vector<std::string> Trial::notices() const {
  std::vector<std::string> all;
  for (const std::string& text : {length_note_, table_.notice()}) {
    if (!text.empty()) all.push_back(benchmark_.name + ": " + text);
  }
  return all;
}

std::vector<std::string> Trial::warnings() const {
  std::vector<std::string> all = warnings_;
  for (const Side side : both_sides) {
    for (const auto& warning : runners_[side].warnings()) add_once(all, warning);
  }
  return all;
}

}  // namespace perfgate::measure
