#include "workload/harness/listed_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "workload/readings/renames.hpp"

namespace perfgate::workload {
namespace {

std::optional<Fault> list_side(const Task& task, Side side, Runner& runner,
                               HarnessProgram& listed) {
  const Ask ask = [&](const Arguments& arguments) {
    Answer answer = runner.ask(arguments);
    if (listed.startup_seconds == 0 || answer.seconds < listed.startup_seconds)
      listed.startup_seconds = answer.seconds;
    return answer;
  };
  const std::string group = task.benchmark.name + "/" + listed.prefix;
  const IsLeftOut is_left_out = [&](const std::string& name) {
    const bool is_excluded = task.context.selection.excludes_all_under(group + name);
    listed.has_unlisted_cases = listed.has_unlisted_cases || (is_excluded && side == Side::head);
    return is_excluded;
  };
  try {
    if (listed.harness == nullptr) listed.harness = &recognise_harness(ask);
    listed.equip(runner, side);
    listed.listings[side] = listed.harness->list(ask, listed.program.command, is_left_out);
    return std::nullopt;
  } catch (const Error& error) {
    return listing_fault(group.substr(0, group.size() - 1), side, error.problem());
  }
}

// What a failure hid on one side must run there and fail, and not pass as added or removed.
void add_hidden_cases(Listing& listing, const Listing& other) {
  if (listing.broken.empty()) return;
  std::set<std::string> known;
  for (const Case& each : listing.cases) known.insert(each.name);
  for (const Case& each : other.cases) {
    const auto hides_it = [&](const std::string& name) {
      return each.name == name || each.name.starts_with(name + "/") ||
             each.name.starts_with(name + " > ");
    };
    if (!known.contains(each.name) && std::ranges::any_of(listing.broken, hides_it)) {
      listing.cases.push_back(each);
    }
  }
}

std::vector<Subject> subjects_of(const Case& listed, const config::Benchmark& benchmark,
                                 const HarnessProgram& program) {
  std::vector<Subject> subjects;
  subjects.reserve(listed.benchmarks.size());
  for (const std::string& name : listed.benchmarks) {
    subjects.push_back({benchmark.name + "/" + program.prefix + name, benchmark.name,
                        make_metric(program.harness->main_metric, "s"), Origin::launches, "",
                        benchmark.lineage.table});
  }
  return subjects;
}

config::Renames renames_under(const std::string& prefix, const config::Renames& all) {
  config::Renames own;
  for (const auto& [old, now] : all) {
    if (old.starts_with(prefix) && now.starts_with(prefix))
      own[old.substr(prefix.size())] = now.substr(prefix.size());
  }
  return own;
}

}  // namespace

void HarnessProgram::equip(Runner& runner, Side side) const {
  runner.set_variables(variables[side]);
  if (harness->java_option != nullptr) runner.add_option("JAVA_TOOL_OPTIONS", harness->java_option);
  if (harness->scratch_variable != nullptr) runner.give_scratch_folder(harness->scratch_variable);
  if (!harness->plugin) return;
  const fs::path file = runner.plugins_folder() / harness->plugin->file;
  write_template(harness->plugin->file, file);
  if (harness->plugin->variable != nullptr)
    runner.search_first(harness->plugin->variable, file.parent_path());
}

Fault listing_fault(const std::string& benchmark, Side side, const Problem& problem) {
  return {FaultKind::run_failed, side,
          problem.after(fmt::format("on {}, the benchmarks of {} could not be listed: ",
                                    name_of(side), quote(benchmark)))};
}

void list_cases(const Task& task, HarnessProgram& listed) {
  const Task own{task.benchmark, listed.program, task.output, task.context};
  const workspace::Workspace& workspace = task.context.workspace_of(task.benchmark);
  Sides<Runner> runners{{own, Side::base, task.benchmark.name},
                        {own, Side::head, task.benchmark.name}};
  Faults& faults = listed.faults;
  // What one program's sides lack must not keep `setup` from running for the others.
  Faults of_setup{workspace.tree(Side::base).fault};
  set_up(own, runners, {Side::head, Side::base}, of_setup);
  add_faults(of_setup, faults);
  for (const Side side : {Side::head, Side::base}) {
    if ((side == Side::head || workspace.has_base) && listed.is_on[side] && !faults[side] &&
        !faults.head)
      faults[side] = list_side(task, side, runners[side], listed);
    listed.remarks.add(runners[side].remarks());
  }
  for (const Side side : both_sides)
    add_hidden_cases(listed.listings[side], listed.listings[other(side)]);
}

std::vector<PairedCase> pair_cases(const HarnessProgram& program, const Task& task) {
  const config::Benchmark& benchmark = task.benchmark;
  Sides<std::set<Identity>> names;
  for (const Side side : both_sides) {
    for (const Case& each : program.listings[side].cases) names[side].insert({each.name});
  }
  const auto renamed = renames_between(names, renames_under(program.prefix, benchmark.renames));
  std::map<std::string, const Case*> unpaired;  // Base's, by the name that head would have.
  for (const Case& each : program.listings.base.cases) {
    const auto found = renamed.find({each.name});
    unpaired[found == renamed.end() ? each.name : found->second.name] = &each;
  }

  std::vector<PairedCase> cases;
  for (const Case& each : program.listings.head.cases) {
    const auto partner = unpaired.extract(each.name);
    cases.push_back({{partner ? partner.mapped()->name : "", each.name},
                     subjects_of(each, benchmark, program)});
    if (task.context.workspace_of(benchmark).is_a_trial) cases.back().file = each.file;
    if (!partner || partner.mapped()->name != each.name) continue;
    if (partner.mapped()->seconds && each.seconds)
      cases.back().seconds = std::max(partner.mapped()->seconds, each.seconds);
    if (partner.mapped()->file == each.file) cases.back().file = each.file;
  }
  for (const auto& [name, each] : unpaired) {
    cases.push_back({{name, ""}, subjects_of(*each, benchmark, program)});
  }
  return cases;
}

}  // namespace perfgate::workload
