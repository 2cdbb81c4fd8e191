#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "config/table.hpp"
#include "formats/formats.hpp"
#include "workload/harness/case_workload.hpp"
#include "workload/program/program_workload.hpp"
#include "workload/readings/renames.hpp"

namespace perfgate::workload {
namespace {

struct PairedCase {
  Sides<std::string> names;       // Empty for a side that lacks the case.
  std::vector<Subject> subjects;  // The main metric of each benchmark that it reports.
  std::optional<double> seconds;  // As in Case, on the slower side. Both have it under one name.
};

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
    if (!known.contains(each.name) && std::ranges::any_of(listing.broken, hides_it)) {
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

// Runs the benchmark's `setup`, and has each side's program list what it can run. With no
// `harness`, the program is asked.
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
    program.remarks.add(runners[side].remarks());
  }
  for (const Side side : both_sides)
    add_hidden_cases(program.listings[side], program.listings[other(side)]);
  return program;
}

// Head's in their order, then those that only base has.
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
    if (partner && partner.mapped()->name == each.name && partner.mapped()->seconds && each.seconds)
      cases.back().seconds = std::max(partner.mapped()->seconds, each.seconds);
  }
  for (const auto& [name, each] : unpaired) {
    cases.push_back({{name, ""}, subjects_of(*each, benchmark, *program.harness)});
  }
  return cases;
}

// By head's name, for each that can share its launches with some other.
std::map<std::string, std::shared_ptr<CaseGroup>> group_cases(const std::vector<PairedCase>& cases,
                                                              const Task& task) {
  // That is less than Catch2 takes to start, so no case loses half of its time to the others.
  constexpr double most_seconds = 0.5;
  std::map<std::string, std::shared_ptr<CaseGroup>> groups;
  // Each of these is about the launch of one case.
  if (!task.program.prepare.empty() || task.output.expected || task.output.is_compared)
    return groups;
  std::shared_ptr<CaseGroup> group;
  double seconds = 0;
  for (const PairedCase& each : cases) {
    if (!each.seconds || *each.seconds > most_seconds / 2) continue;
    if (!group || seconds + *each.seconds > most_seconds) {
      group = std::make_shared<CaseGroup>();
      seconds = 0;
    }
    seconds += *each.seconds;
    group->names.push_back(each.names.head);
    groups[each.names.head] = group;
  }
  std::erase_if(groups, [](const auto& each) { return each.second->names.size() == 1; });
  return groups;
}

// A benchmark program whose cases perfgate runs one at a time.
class DrivenKind final : public ProgramKind {
 public:
  const Harness* harness = nullptr;  // Null to ask the program.

  std::unique_ptr<Workload> start(const config::Benchmark& /*benchmark*/, Context& /*context*/,
                                  Measured& /*measured*/) const override {
    return nullptr;
  }

  // `whole` keeps what concerns no one case, and the benchmarks that only base has.
  std::vector<std::unique_ptr<Workload>> list(const config::Benchmark& benchmark, Context& context,
                                              Measured& whole) const override {
    const Task task{benchmark, program, output, context};
    context.progress.status(printable_line(benchmark.name) + ": listing its benchmarks",
                            std::nullopt);
    const auto listed = std::make_shared<const HarnessProgram>(list_cases(task, harness));
    whole.is_listed = true;
    Measured heading = whole;
    whole.fault = listed->faults.head;
    whole.remarks.add(listed->remarks);
    for (const auto& note : listed->listings.head.notes)
      whole.remarks.notices.push_back(benchmark.name + ": " + note);

    std::vector<std::unique_ptr<Workload>> workloads;
    if (whole.fault) return workloads;
    const auto vouching = std::make_shared<Vouching>();
    const auto is_picked = [&](const Subject& subject) { return context.selection.picks(subject); };
    std::vector<PairedCase> cases = pair_cases(*listed, benchmark);
    std::erase_if(cases,
                  [&](const auto& each) { return std::ranges::none_of(each.subjects, is_picked); });
    auto groups = group_cases(cases, task);
    for (const auto& [names, subjects, seconds] : cases) {
      if (names.head.empty()) {
        for (const Subject& subject : subjects)
          whole.series.push_back(
              {.subject = subject, .notes = {"Base's program has it, and head's does not."}});
        continue;
      }
      heading.main = subjects.front();
      workloads.push_back(make_case(task, heading, {listed, vouching, groups[names.head]}, names));
    }
    return workloads;
  }
};

// `harness` is the kind of program that `command` names, or with no command, the program itself.
config::AnyKind read_harness(const config::Table& table, config::Benchmark& /*benchmark*/) {
  const config::Value harness = table.require("harness", "");
  std::vector<std::string> names = harness_names();
  names.emplace_back("auto");
  DrivenKind kind;
  kind.harness = harness_named(harness.text());
  kind.output.format = formats::any_format;
  Program& program = kind.program = Program::read(table);
  if (std::ranges::count(names, harness.text()) > 0) {
    program.command =
        table.require("command", R"(add the program's path, as command = "build/bench")").command();
  } else if (table.find("command")) {
    harness.fail("'harness' cannot be " + quote(harness.text()), suggest(harness.text(), names));
  } else {
    program.command = {{harness.text()}};
  }
  // Nobody means a benchmark program on PATH, which both sides would share.
  std::string& first = program.command.words.front();
  if (program.command.words.size() == 1 && first.find_first_of("/ \t$'\"") == std::string::npos)
    first = "./" + first;
  if (program.command.mentions(output_placeholder) || program.has_iterations()) {
    harness.fail("with 'harness', perfgate chooses where the results go, and the iterations",
                 "leave {output} and {iterations} out of the command");
  }
  return kind;
}

}  // namespace

config::KindReader harness_reader() {
  return {"harness", Program::keys_and({"command"}), read_harness};
}

}  // namespace perfgate::workload
