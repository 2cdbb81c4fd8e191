#include "workload/program/program_workload.hpp"

#include <fmt/format.h>

#include "formats/formats.hpp"
#include "workload/layout/tree_layouts.hpp"
#include "workload/tools/tools.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workload {

ProgramWorkload::ProgramWorkload(const Task& task, const Measured& heading)
    : Workload({.heading = heading, .subjects = task.benchmark.subjects()},
               {.renames = task.benchmark.renames,
                .setup_key =
                    setup_key(task) + (task.program.prepare.empty()
                                           ? ""
                                           : heading.entry_name() + task.program.prepare.text()),
                .is_brief = heading.lineage.is_in_corpus,
                .reports_figures = task.output.reports_figures(),
                .needs_whole_allocation = task.benchmark.allocation.has_value(),
                .prepares_each_launch = !task.program.prepare.empty(),
                .has_a_service = task.program.service.has_value()},
               task.context.host),
      task_(task),
      workspace_(task.context.workspace_of(task.benchmark)),
      runners_{{task, Side::base, heading.main.benchmark},
               {task, Side::head, heading.main.benchmark}},
      inner_failures_(title(),
                      Script(task.program.command.text() + "\n" + task.program.base_command.text()),
                      task.program.good_statuses),
      kept_results_(title(), task.benchmark.definition + task.program.command.text(), workspace_) {
  whole_.is_on.base = workspace_.has_base;
  whole_.faults.base = workspace_.tree(Side::base).fault;
}

double ProgramWorkload::get_ready(Order order) {
  setups_ = set_up(task_, runners_, order, whole_.faults);
  compile();
  if (!task_.context.start)
    task_.context.start = workspace::file_system_time(workspace_.tree(Side::head).site.entry);
  const os::Timer timer(host_);
  calibrate();
  return timer.seconds();
}

// Copying in the pair's order also passes freed pages from one side to the other.
void ProgramWorkload::move_files(Order order, bool at_any_cost) {
  const bool copies = at_any_cost || (copies_.base.are_cheap() && copies_.head.are_cheap());
  for (const Side side : order) {
    if (!copies || copies_[side].renew()) continue;
    add_once(findings_.notes,
             "Its program could not be copied afresh between runs, so a change of a percent or two "
             "may come from where the file lies in memory.");
  }
}

os::Launch ProgramWorkload::launch(Side side, const PairSpec& spec) {
  Randomisation own = spec.randomisation;
  // Instructions do not depend on where the stack is, but do on the length of the environment.
  if (formats::habits_of(task_.output.format).counts_instructions) own.padding = 0;
  runners_[side].vary(std::move(own));
  os::Launch next = runners_[side].launch(spec.lane);
  // A traced process stops at every signal.
  next.follow_shells = follows_shells_ && stage_ == Stage::inspecting;
  next.sample_memory = samples_memory_;
  return next;
}

std::vector<Run> ProgramWorkload::read(Side side, const PairSpec& spec, os::Finished finished) {
  if (finished.file_use && finished.file_use->was_hindered) follows_shells_ = false;
  if (!follows_shells_) finished.inner_failures.clear();
  if (stage_ != Stage::calibrating && !finished.failure) {
    most_inner_commands_ = std::max(most_inner_commands_, finished.inner_commands);
    inner_failures_.note(side, finished, workspace_.tree(side).site);
    yields_[side].note(finished);
  }
  std::vector<Run> runs;
  Run& run = runs.emplace_back(runners_[side].read(spec.lane, std::move(finished)));
  if (stage_ == Stage::measuring) {
    check_work(side, run);
    add_tree_memory(run);
  }
  return runs;
}

// Ranks run on other machines, out of sight.
Sides<Run> ProgramWorkload::watch(Order order) {
  return run_watched(
      {.order = order,
       .sides = {whole_.can_run(Side::base), whole_.can_run(Side::head)},
       .randomisation = of_the_survey_,
       .watching = traits_.needs_whole_allocation ? os::Watching::nothing : watching_});
}

Sides<Run> ProgramWorkload::survey(const PairSpec& spec) {
  stage_ = Stage::inspecting;
  of_the_survey_ = spec.randomisation;
  Order order = spec.order;
  // Head's launch then tells how long base's may take.
  if (workspace_.base_may_hang) order = {Side::head, Side::base};
  follows_shells_ = !traits_.needs_whole_allocation;
  samples_memory_ = follows_shells_ && task_.output.timed;
  Sides<Run> runs = watch(order);
  const auto of_kept_results = kept_results_.take_first(runs);
  if (steer(runs)) runs = watch(order);
  check_until_sure(runs, order);
  for (const Side side : both_sides) {
    if (whole_.can_run(side)) inspect(side, runs[side]);
  }
  heed(of_kept_results);
  stage_ = Stage::measuring;
  if (whole_.faults.head) return {};
  choose_what_to_watch(runs);
  for (const Side side : both_sides) add_tree_memory(runs[side]);
  if (!runs.base.fault && !runs.head.fault && runs.base.file_use && runs.head.file_use)
    compare_sides(first_use_.emplace(Sides<os::FileUse>{*runs.base.file_use, *runs.head.file_use}));
  return runs;
}

void ProgramWorkload::check_until_sure(Sides<Run>& runs, Order order) {
  for (std::size_t launches = 1;; ++launches) {
    for (const Side side : both_sides) {
      if (whole_.can_run(side)) check_work(side, runs[side]);
    }
    if (runs.base.fault || runs.head.fault || !whole_.can_run(Side::base) ||
        !inner_failures_.suspects_head() || launches == InnerFailures::launches_to_be_sure)
      return;
    runs = watch(order);
  }
}

void ProgramWorkload::review_the_end() {
  if (!follows_shells_) return;
  const Order order{Side::base, Side::head};
  stage_ = Stage::inspecting;
  Sides<Run> runs = watch(order);
  check_until_sure(runs, order);
  add_faults({runs.base.fault, runs.head.fault}, whole_.faults);
  stage_ = Stage::measuring;
  follows_shells_ = false;
}

// `prepare` is not watched, and may bring a side's own data to where the launch finds it.
bool ProgramWorkload::can_be_unaffected() const {
  return first_use_ && !has_had_a_doubt_ && workspace_.doubts.empty() &&
         !traits_.needs_whole_allocation && !traits_.prepares_each_launch &&
         !traits_.has_a_service && findings().remarks.warnings.empty();
}

bool ProgramWorkload::used_the_same_files() const {
  return first_use_ && task_.context.twin_trees_of(task_.benchmark).may_be_unaffected(*first_use_);
}

bool ProgramWorkload::proves_unaffected(CaseId /*id*/) {
  return can_be_unaffected() && used_the_same_files() && run_if_unaffected();
}

std::optional<Run> ProgramWorkload::run_if_unaffected() {
  Runner& runner = runners_.head;
  os::Launch close = runner.launch(0);
  close.watching = os::Watching::closely;
  os::Finished finished = host_.run(close);
  const bool left_processes = finished.left_processes;
  Run run = runner.read(0, std::move(finished));
  if (run.fault || left_processes || !run.file_use || !run.file_use->reach ||
      run.file_use->was_hindered || !provenance_of(Side::head, run).doubts.empty())
    return std::nullopt;
  // The launcher opens these before the watch begins.
  os::Reach& reach = *run.file_use->reach;
  reach.paths[close.directory].existed = true;
  if (!task_.program.input.empty()) {
    os::Contact& input = reach.paths[close.input];
    input.existed = true;
    ++input.times[os::Contact::read];
    if (!fs::is_regular_file(close.input)) reach.is_complete = false;
  }
  // perfgate reads that file itself.
  if (!task_.output.steps.file.empty()) reach.is_complete = false;
  const std::int64_t since = std::max(task_.context.start.value_or(0), setups_.both.end + 1);
  // A harness lists folders to find its sources and settings.
  const Script command(task_.program.command.text());
  const auto is_named = [&](const fs::path& file) {
    return command.step_of(file.filename().string()) != nullptr ||
           (traits_.is_harness && (workspace::is_source(file) || workspace::is_build_file(file)));
  };
  if (!task_.context.twin_trees_of(task_.benchmark).is_unaffected(reach, since, is_named))
    return std::nullopt;
  return run;
}

Layouts* ProgramWorkload::layouts(const LayoutRequest& request) {
  if (first_use_ && !layouts_)
    layouts_ = layouts_of(*first_use_, request, task_.benchmark, task_.context);
  return layouts_.get();
}

void ProgramWorkload::review_second_pair(Order order, const Sides<Run>& runs) {
  heed(kept_results_.take_second(runs, [&] { return watch(order); }));
}

void ProgramWorkload::heed(const std::optional<Doubt>& doubt) {
  has_had_a_doubt_ = has_had_a_doubt_ || doubt;
  auto fault = doubt ? raise(*doubt, whole_.heading, findings_.remarks) : std::nullopt;
  if (fault && !whole_.faults.head) whole_.faults.head = std::move(fault);
}

Provenance ProgramWorkload::provenance_of(Side side, const Run& run) const {
  const std::string& name = task_.benchmark.name;
  if (run.file_use) {
    return check_provenance(name, side, *run.file_use, workspace_,
                            task_.context.changes_of(task_.benchmark), setups_);
  }
  return {{{WarningKind::unwatched,
            false,
            {fmt::format("the files that {} uses could not be watched, so both sides may be "
                         "running the same program",
                         quote(name)),
             "watching needs Linux 5.5, seccomp, and no program that is setuid or uses ptrace"}}}};
}

bool ProgramWorkload::steer(const Sides<Run>& runs) {
  std::set<Steering> all;
  for (const Side side : both_sides) all.merge(provenance_of(side, runs[side]).steering);
  std::erase_if(all, [&](const Steering& each) { return whole_.heading.allows(each.avoids); });
  for (const Steering& steering : all) {
    for (const Side side : both_sides) runners_[side].steer(steering);
    add_once(findings_.notes,
             fmt::format("It took the project's code from outside the side's own tree, so each "
                         "side's own {} was put first on {}.",
                         steering.folder.empty() ? "top folder" : quote(steering.folder.string()),
                         steering.variable));
  }
  return !all.empty();
}

void ProgramWorkload::inspect(Side side, const Run& run) {
  for (const Doubt& doubt : provenance_of(side, run).doubts) {
    if (!run.fault || doubt.is_firm) heed(doubt);
  }
}

void ProgramWorkload::check_work(Side side, Run& run) {
  for (const Doubt& doubt : inner_failures_.judge(side)) {
    has_had_a_doubt_ = true;
    // Such a failure is the side's own, as if the shell had told of it.
    if (!run.fault && raise(doubt, whole_.heading, findings_.remarks))
      run.fault = {FaultKind::run_failed, side, doubt.as_error()};
  }
  if (!run.fault) run.fault = check_units_agree(title(), run.figures.unread_units, unread_units_);
  if (run.fault || !task_.output.is_compared) return;
  run.fault = same_output_.check(title(), side, std::exchange(run.figures.printed, {}),
                                 workspace_.tree(side).site.entry);
}

void ProgramWorkload::choose_what_to_watch(const Sides<Run>& runs) {
  constexpr double least_bytes_in_other_processes = 8 * mebibyte;
  // A shell has the status of its only command, and a harness that fails gives no result.
  const bool is_one_command = !inner_failures_.uses_scripts() && task_.program.command.shell &&
                              Script(task_.program.command.text()).steps().size() == 1;
  follows_shells_ =
      follows_shells_ && !traits_.is_harness && most_inner_commands_ > (is_one_command ? 1U : 0U);
  samples_memory_ = samples_memory_ && std::ranges::any_of(both_sides, [&](Side side) {
                      return runs[side].usage.tree_bytes >
                             runs[side].usage.peak_bytes + least_bytes_in_other_processes;
                    });
}

void ProgramWorkload::add_tree_memory(Run& run) const {
  if (samples_memory_ && !run.figures.readings.empty())
    run.figures.readings.push_back({{task_.benchmark.name}, tree_memory, {run.usage.tree_bytes}});
}

void ProgramWorkload::compare_sides(const Sides<os::FileUse>& use) {
  if (auto note = note_if_identical(use, workspace_))
    findings_.remarks.asides.push_back(findings_.notes.emplace_back(std::move(*note)));
  findings_.works_alone = watching_ == os::Watching::files_and_company && !use.base.had_company &&
                          !use.head.had_company;
  findings_.leaves_files_alone = writes_only(use.base, runners_.base.output_file(0)) &&
                                 writes_only(use.head, runners_.head.output_file(0));
  for (const Side side : both_sides) {
    const workspace::Site& site = workspace_.tree(side).site;
    const bool shares_inputs = task_.benchmark.lineage.is_in_corpus;
    if (auto warning = shares_inputs ? warn_of_own_input(use[side], site) : std::nullopt)
      findings_.remarks.warn(*warning);
    // On Slurm, other jobs may be running the same files.
    if (!traits_.needs_whole_allocation) copies_[side] = {use[side], site.tree};
    if (overwrites_a_shared_file(use[side], site, use[other(side)]))
      findings_.writes_a_shared_file = true;
  }
}

std::vector<Series> ProgramWorkload::count_once() {
  std::vector<Series> all;
  for (const Subject& subject : whole_.subjects) {
    if (subject.origin != Origin::once) continue;
    findings_.remarks.add(
        {.asides =
             all.emplace_back(count_instructions(subject, workspace_.sides(), runners_)).notes});
  }
  return all;
}

Findings ProgramWorkload::findings() const {
  Findings all = findings_;
  // A harness's two sides need not run the same cases.
  if (auto warning = whole_.fault() || traits_.is_harness ? std::nullopt
                                                          : warn_of_less_output(title(), yields_))
    all.remarks.warn(std::move(*warning));
  for (const Side side : both_sides) {
    all.remarks.add(runners_[side].remarks());
    for (const std::string& note : runners_[side].notes()) add_once(all.notes, note);
  }
  return all;
}

Recording ProgramWorkload::profile(CaseId /*id*/, const Conduct& conduct) {
  Recording recording = record_profiles(runners_, conduct);
  recording.fixes_its_work = task_.program.has_iterations();
  recording.runs_for_a_set_time = traits_.has_a_service && !task_.output.timed;
  recording.covers_several = !task_.output.format.empty();
  return recording;
}

}  // namespace perfgate::workload
