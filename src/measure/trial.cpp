#include "measure/trial.hpp"

#include <fmt/format.h>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "measure/provenance.hpp"

namespace perfgate::measure {

Trial::Trial(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
             std::uint64_t seed, const std::function<void()>& on_tick)
    : benchmark_(benchmark),
      workspace_(workspace),
      order_(seed, benchmark.name),
      runners_{{benchmark, workspace, Side::base, on_tick},
               {benchmark, workspace, Side::head, on_tick}},
      faults_{workspace.tree(Side::base).fault, workspace.tree(Side::head).fault},
      table_(Origin::launches, benchmark.name) {
  for (const Subject& subject : benchmark.subjects()) table_.at(subject.benchmark, subject.metric);
}

void Trial::set_up(std::array<Side, 2> order) {
  const fs::path& clock_folder = workspace_.tree(Side::head).site.entry;
  setups_.start = workspace::file_system_time(clock_folder);
  for (const Side side : order) {
    if (can_run(side)) faults_[side] = runners_[side].set_up();
  }
  setups_.end = workspace::file_system_time(clock_folder);
}

void Trial::run_pair(std::size_t warm_up) {
  const auto order = order_.next(warm_up);
  if (pairs_ == 0 && !benchmark_.setup.empty()) set_up(order);
  const Stopwatch watch;
  const Sides<Run> runs = pairs_ == 0 ? launch_and_audit(order) : launch_both(order, false);
  seconds_ += watch.seconds();
  ++pairs_;
  for (const Side side : both_sides) {
    if (runs[side].fault) faults_[side] = runs[side].fault;
  }
  for (const Side side : both_sides) {
    if (can_run(side)) record(side, runs[side]);
  }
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

// The first pair is watched, to see whose files each side really uses.
Sides<Run> Trial::launch_and_audit(std::array<Side, 2> order) {
  Sides<Run> runs = launch_both(order, true);
  if (steer_imports(runs)) runs = launch_both(order, true);

  for (const Side side : both_sides) {
    Run& run = runs[side];
    if (!can_run(side)) continue;
    if (!run.file_use) {
      if (run.fault) continue;
      add_once(warnings_, fmt::format("perfgate could not watch which files {} uses, so it cannot "
                                      "tell whether both sides run the same program. That needs "
                                      "Linux 5.5, seccomp, and no setuid program.",
                                      quote(benchmark_.name)));
      continue;
    }
    const Provenance found =
        check_provenance(benchmark_.name, side, *run.file_use, workspace_, setups_);
    if (found.fault) faults_.head = found.fault;
    if (run.fault) continue;
    for (const auto& warning : found.warnings) add_once(warnings_, warning);
  }
  if (faults_.head) return {};
  return runs;
}

bool Trial::steer_imports(const Sides<Run>& runs) {
  std::set<fs::path> roots;
  for (const Side side : both_sides) {
    const auto& use = runs[side].file_use;
    if (use) roots.merge(foreign_import_roots(side, *use, workspace_));
  }
  for (const fs::path& root : roots) {
    for (const Side side : both_sides) runners_[side].import_first_from(root);
    notes_.push_back(
        fmt::format("Python found the project's code outside the side's own tree, as "
                    "after 'pip install -e', so each side's own {} was put on "
                    "PYTHONPATH.",
                    root.empty() ? "top folder" : quote(root.string())));
  }
  return !roots.empty();
}

void Trial::record(Side side, const Run& run) {
  for (const Reading& reading : run.figures.readings) table_.add_run(side, reading);
  const auto blame = [&](Series& series, const Fault& fault) {
    if (!series.fault || (series.fault->side == Side::base && side == Side::head)) {
      series.fault = fault;
    }
  };
  for (const MissingFigure& missing : run.figures.missing) {
    blame(table_.at(benchmark_.name, missing.metric), missing.fault);
  }
  // A gap would pair each later value with the wrong partner.
  for (Series& series : table_.series()) {
    const std::size_t count = series.values[side].size();
    if (count == 0 || count == pairs_) continue;
    blame(series, {FaultKind::unreadable, side,
                   fmt::format("on {}, {} of {} is in some runs' results and not in others\n"
                               "fix: have every run report the same names",
                               name_of(side), quote(series.subject.metric.name),
                               quote(series.subject.benchmark))});
  }
}

std::vector<std::string> Trial::notes() const {
  std::vector<std::string> all = notes_;
  for (const Side side : both_sides) {
    for (const auto& note : runners_[side].notes()) add_once(all, note);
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
