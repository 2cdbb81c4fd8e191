#include "workload/harness/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "workload/readings/renames.hpp"

namespace perfgate::workload {
namespace {

std::optional<Fault> list_side(const Task& task, Side side, Runner& runner,
                               HarnessProgram& program) {
  const Ask ask = [&](const Arguments& arguments) {
    Answer answer = runner.ask(arguments);
    if (program.startup_seconds == 0 || answer.seconds < program.startup_seconds)
      program.startup_seconds = answer.seconds;
    return answer;
  };
  try {
    if (program.harness == nullptr) program.harness = &recognise_harness(ask);
    program.listings[side] = program.harness->list(ask, task.program.command);
    if (side == Side::head && program.listings.head.cases.empty())
      throw Error("it has none", "check that it is the right program, and any filter in 'command'");
    return std::nullopt;
  } catch (const Error& error) {
    return Fault{FaultKind::run_failed, side,
                 error.problem().after(
                     fmt::format("on {}, the benchmarks of {} could not be listed: ", name_of(side),
                                 quote(task.benchmark.name)))};
  }
}

// What a failure hid on one side must run there and fail, and not pass as added or removed.
void add_hidden_cases(Listing& listing, const Listing& other) {
  if (listing.broken.empty()) return;
  std::set<std::string> known;
  for (const Case& each : listing.cases) known.insert(each.name);
  for (const Case& each : other.cases) {
    const auto hides_it = [&](const std::string& name) {
      return each.name == name || each.name.starts_with(name + "/");
    };
    if (!known.contains(each.name) &&
        std::any_of(listing.broken.begin(), listing.broken.end(), hides_it)) {
      listing.cases.push_back(each);
    }
  }
}

std::vector<Subject> subjects_of(const Case& listed, const config::Benchmark& benchmark,
                                 const Harness& harness) {
  std::vector<Subject> subjects;
  subjects.reserve(listed.benchmarks.size());
  for (const std::string& name : listed.benchmarks) {
    subjects.push_back({benchmark.name + "/" + name, benchmark.name,
                        make_metric(harness.main_metric, "s"), Origin::launches, "",
                        benchmark.lineage.table});
  }
  return subjects;
}

}  // namespace

HarnessProgram list_cases(const Task& task, const Harness* harness) {
  const workspace::Workspace& workspace = task.context.workspace_of(task.benchmark);
  Sides<Runner> runners{{task, Side::base, task.benchmark.name},
                        {task, Side::head, task.benchmark.name}};
  HarnessProgram program{.harness = harness, .faults = {workspace.tree(Side::base).fault}};
  Faults& faults = program.faults;
  set_up(task, runners, {Side::head, Side::base}, faults);
  for (const Side side : {Side::head, Side::base}) {
    if ((side == Side::head || workspace.has_base) && !faults[side] && !faults.head)
      faults[side] = list_side(task, side, runners[side], program);
    for (const auto& warning : runners[side].warnings()) add_once(program.warnings, warning);
  }
  for (const Side side : both_sides)
    add_hidden_cases(program.listings[side], program.listings[other(side)]);
  return program;
}

std::vector<PairedCase> pair_cases(const HarnessProgram& program,
                                   const config::Benchmark& benchmark) {
  Sides<std::set<Identity>> names;
  for (const Side side : both_sides) {
    for (const Case& each : program.listings[side].cases) names[side].insert({each.name});
  }
  const auto renamed = renames_between(names, benchmark.renames);
  std::map<std::string, const Case*> unpaired;  // Base's, by the name that head would have.
  for (const Case& each : program.listings.base.cases) {
    const auto found = renamed.find({each.name});
    unpaired[found == renamed.end() ? each.name : found->second.name] = &each;
  }

  std::vector<PairedCase> cases;
  for (const Case& each : program.listings.head.cases) {
    const auto partner = unpaired.extract(each.name);
    cases.push_back({{partner ? partner.mapped()->name : "", each.name},
                     subjects_of(each, benchmark, *program.harness)});
  }
  for (const auto& [name, each] : unpaired) {
    cases.push_back({{name, ""}, subjects_of(*each, benchmark, *program.harness)});
  }
  return cases;
}

}  // namespace perfgate::workload
