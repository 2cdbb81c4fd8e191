#include "workload/harness/cargo_targets.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "git/snapshot.hpp"
#include "util/json/read.hpp"
#include "workload/program/compiler.hpp"

namespace perfgate::workload {
namespace {

// A package's folder, from the benchmark's own, and the name of a bench target in it.
using Target = std::pair<fs::path, std::string>;

struct CargoBuild {
  fs::path folder;
  fs::path entry;
  Environment inherited;
  std::map<Target, fs::path> programs;
};

// Running a program that is not Criterion's, to ask it, might run all of its benchmarks.
bool reads_criterions_options(const fs::path& program) {
  return read_file(program, 4096 * mebibyte).find("Criterion Benchmark") != std::string::npos;
}

// Throws Error if cargo fails.
CargoBuild build_with_cargo(const Task& task, Side side) {
  const workspace::Workspace& workspace = task.context.workspace_of(task.benchmark);
  Runner runner(task, side, task.benchmark.name);
  // In place of each program, cargo runs a script that notes the variables which it would have had.
  const Command command = task.program.command.followed_by(
      {"--message-format=json-render-diagnostics", "--config",
       R"(target.'cfg(all())'.runner = ['sh', '-c', 'env -0 >"$0.variables"'])", "--", "--list"});
  const os::Launch launch =
      Compiler(workspace, side, task.context.host).as_in_the_build(runner.launch_of(command));
  const Answer answer = runner.answer_to(launch);
  if (!answer.succeeded) throw Error("cargo " + answer.failure, "make its benchmarks compile");

  CargoBuild build{fs::weakly_canonical(launch.directory), workspace.tree(side).site.entry,
                   launch.environment};
  for (const std::string& line : split(answer.output, '\n')) {
    if (!line.starts_with(R"({"reason":"compiler-artifact")")) continue;
    JsonDocument json(line, "cargo's output", "");
    const JsonField artifact = json.root();
    const JsonField target = artifact["target"];
    if (!artifact["executable"] || target["kind"].texts() != std::vector<std::string>{"bench"})
      continue;
    const fs::path manifest = artifact["manifest_path"].text();
    const fs::path program = artifact["executable"].text();
    // The program is run as a copy, so no later check would see where it came from.
    for (const fs::path& file : {manifest, program}) {
      if (path_within(fs::weakly_canonical(file), build.entry)) continue;
      throw Error(quote(file.string()) + " lies outside the side's tree, and both sides share it",
                  "keep the manifest and cargo's target folder inside the project");
    }
    if (!fs::exists(program.string() + ".variables")) {
      throw Error("cargo starts its programs through a 'runner', which perfgate would leave out",
                  "give the runner and the program as 'command', in place of cargo");
    }
    build.programs[{manifest.parent_path().lexically_relative(build.folder),
                    target["name"].text()}] = program;
  }
  return build;
}

Environment variables_for(const fs::path& program, const Environment& inherited) {
  Environment added;
  for (const std::string& setting : split(read_file(program.string() + ".variables"), '\0')) {
    const std::size_t sign = setting.find('=');
    if (sign != std::string::npos) added[setting.substr(0, sign)] = setting.substr(sign + 1);
  }
  std::erase_if(added, [&](const auto& each) {
    const auto old = inherited.find(each.first);
    return old != inherited.end() && old->second == each.second;
  });
  return added;
}

// cargo's own name for the program has a hash in it, which may differ between the sides.
void adopt_target(const Target& target, const Sides<CargoBuild>& builds, const std::string& name,
                  HarnessProgram& listed) {
  const fs::path copy = fmt::format(".perfgate/{:.16}.bench", git::hash_text(name));
  for (const Side side : both_sides) {
    const auto found = builds[side].programs.find(target);
    listed.is_on[side] =
        found != builds[side].programs.end() && reads_criterions_options(found->second);
    if (!listed.is_on[side]) continue;
    const fs::path place = builds[side].folder / copy;
    remove_tree(place);
    fs::create_directories(place.parent_path());
    fs::copy_file(found->second, place);
    listed.variables[side] = variables_for(found->second, builds[side].inherited);
  }
  Environment of_base = listed.variables.base;
  for (auto& [variable, value] : of_base)
    value = replace_all(value, builds.base.entry.native(), builds.head.entry.native());
  listed.variables_differ = listed.is_on.base && of_base != listed.variables.head;
  const fs::path& folder = builds.head.folder;
  listed.program.inner_folder = target.first;
  listed.program.command = {
      {"." / (folder / copy).lexically_relative((folder / target.first).lexically_normal())}};
}

}  // namespace

bool is_cargo_bench(const Command& command) {
  static const RE2 cargo_bench(R"((^|[\s/])cargo\s+([-+]\S+\s+)*bench(\s|$))");
  return RE2::PartialMatch(command.text(), cargo_bench);
}

bool is_plain_cargo_bench(const Command& command) {
  static const RE2 plain(R"(^\s*(\w+=('[^']*'|"[^"]*"|[^\s'"])*\s+)*(\S*/)?cargo\s)");
  return RE2::PartialMatch(command.text(), plain) &&
         (command.text() + " ").find(" -- ") == std::string::npos;
}

std::vector<HarnessProgram> build_cargo_targets(const Task& task) {
  const workspace::Workspace& workspace = task.context.workspace_of(task.benchmark);
  HarnessProgram model{.harness = harness_named("criterion"),
                       .program = task.program,
                       .is_on = {false, false},
                       .faults = {workspace.tree(Side::base).fault}};
  Sides<CargoBuild> builds;
  std::set<Target> targets;
  for (const Side side : workspace.sides()) {
    try {
      if (!model.faults[side]) builds[side] = build_with_cargo(task, side);
    } catch (const Error& error) {
      model.faults[side] = listing_fault(task.benchmark.name, side, error.problem());
    }
    for (const auto& [target, program] : builds[side].programs) targets.insert(target);
  }
  if (model.faults.head) return {model};

  std::vector<HarnessProgram> all;
  for (const Target& target : targets) {
    HarnessProgram& listed = all.emplace_back(model);
    const std::string place = (target.first / target.second).lexically_normal();
    const std::string name = task.benchmark.name + "/" + place;
    listed.prefix = place + "/";
    listed.has_unlisted_cases = !task.context.selection.may_pick_under(name);
    if (listed.has_unlisted_cases) continue;
    adopt_target(target, builds, name, listed);
    if (!listed.is_on.head && builds.head.programs.contains(target)) {
      listed.listings.head.notes.push_back("The bench target " + quote(place) +
                                           " does not take Criterion's options, and is not gated.");
    }
  }
  return all;
}

}  // namespace perfgate::workload
