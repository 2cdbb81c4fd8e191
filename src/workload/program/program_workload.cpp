#include "workload/program/program_workload.hpp"

#include <fmt/format.h>

#include "formats/formats.hpp"
#include "workload/inspect/provenance.hpp"
#include "workload/tools/tools.hpp"

namespace perfgate::workload {

ProgramWorkload::ProgramWorkload(const Task& task, const Measured& heading)
    : Workload({.heading = heading,
                .subjects = task.benchmark.subjects(),
                .renames = task.benchmark.renames,
                .is_brief = heading.lineage.is_in_corpus,
                .reports_figures = task.output.reports_figures(),
                .needs_whole_allocation = task.benchmark.allocation.has_value(),
                .prepares_each_launch = !task.program.prepare.empty()},
               task.context.host),
      task_(task),
      workspace_(task.context.workspace_of(task.benchmark)),
      runners_{{task, Side::base, heading.main.benchmark},
               {task, Side::head, heading.main.benchmark}} {
  outline_.is_on.base = workspace_.has_base;
  outline_.faults.base = workspace_.tree(Side::base).fault;
}

double ProgramWorkload::get_ready(Order order) {
  setups_ = set_up(task_, runners_, order, outline_.faults);
  compile();
  const os::Timer timer(host_);
  calibrate();
  return timer.seconds();
}

// Copying in the pair's order also passes freed pages from one side to the other.
void ProgramWorkload::vary(Order order, std::size_t padding, bool at_any_cost) {
  // Instructions do not depend on where the stack is, but do on the length of the environment.
  if (formats::habits_of(task_.output.format).counts_instructions) padding = 0;
  const bool copies = at_any_cost || (copies_.base.are_cheap() && copies_.head.are_cheap());
  for (const Side side : order) {
    runners_[side].pad_environment(padding);
    if (!copies || copies_[side].renew()) continue;
    add_once(findings_.notes,
             "Its program could not be copied afresh between runs, so a change of a percent or two "
             "may come from where the file lies in memory.");
  }
}

Sides<Run> ProgramWorkload::run_first_pair(Order order) {
  // Ranks run on other machines, out of sight.
  const bool watches = !outline_.needs_whole_allocation;
  Sides<Run> runs = run_each(order, -1, watches);
  if (steer_imports(runs)) runs = run_each(order, -1, watches);
  for (const Side side : both_sides) {
    if (can_run(side)) inspect(side, runs[side]);
  }
  if (outline_.faults.head) return {};
  if (!runs.base.fault && !runs.head.fault && runs.base.file_use && runs.head.file_use)
    compare_sides({*runs.base.file_use, *runs.head.file_use});
  return runs;
}

bool ProgramWorkload::steer_imports(const Sides<Run>& runs) {
  std::set<fs::path> roots;
  for (const Side side : both_sides) {
    const auto& use = runs[side].file_use;
    if (use) roots.merge(foreign_import_roots(side, *use, workspace_));
  }
  for (const fs::path& root : roots) {
    for (const Side side : both_sides) runners_[side].import_first_from(root);
    findings_.notes.push_back(
        fmt::format("Python found the project's code outside the side's own tree, as "
                    "after 'pip install -e', so each side's own {} was put on PYTHONPATH.",
                    root.empty() ? "top folder" : quote(root.string())));
  }
  return !roots.empty();
}

void ProgramWorkload::inspect(Side side, const Run& run) {
  const std::string& name = task_.benchmark.name;
  Provenance found;
  if (run.file_use) {
    found = check_provenance(name, side, *run.file_use, workspace_, setups_);
  } else {
    found.warnings.push_back(fmt::format(
        "perfgate could not watch which files {} uses, so it cannot tell whether both "
        "sides run the same program. That needs Linux 5.5, seccomp, and no setuid program.",
        quote(name)));
  }
  if (found.fault) fail(Side::head, *found.fault);
  for (const auto& text : found.warnings) {
    if (!run.fault) findings_.remarks.warn({WarningKind::installed_program, text});
  }
}

void ProgramWorkload::compare_sides(const Sides<os::FileUse>& use) {
  if (auto note = note_if_identical(use, workspace_)) findings_.notes.push_back(std::move(*note));
  for (const Side side : both_sides) {
    const workspace::Site& site = workspace_.tree(side).site;
    const bool shares_inputs = task_.benchmark.lineage.is_in_corpus;
    if (auto warning = shares_inputs ? warn_of_own_input(use[side], site) : std::nullopt)
      findings_.remarks.warn({WarningKind::own_input, *warning});
    // On Slurm, other jobs may be running the same files.
    if (!outline_.needs_whole_allocation) copies_[side] = {use[side], site.tree};
    if (overwrites_a_shared_file(use[side], site)) findings_.writes_a_shared_file = true;
  }
}

std::vector<Series> ProgramWorkload::count_once() {
  std::vector<Series> all;
  for (const Subject& subject : outline_.subjects) {
    if (subject.origin == Origin::once)
      all.push_back(count_instructions(subject, workspace_.sides(), runners_));
  }
  return all;
}

Findings ProgramWorkload::findings() const {
  Findings all = findings_;
  for (const Side side : both_sides) {
    all.remarks.add(runners_[side].remarks());
    for (const std::string& note : runners_[side].notes()) add_once(all.notes, note);
  }
  return all;
}

Recording ProgramWorkload::profile(const Conduct& conduct) {
  Recording recording = record_profiles(runners_, conduct);
  recording.fixes_its_work = task_.program.has_iterations();
  recording.covers_several = !task_.output.format.empty();
  return recording;
}

}  // namespace perfgate::workload
