#include "gate/setup.hpp"

#include "config/load_plan.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace perfgate::gate {

void Names::add(const std::vector<config::Benchmark>& benchmarks) {
  for (const config::Benchmark& benchmark : benchmarks) {
    for (Subject& subject : benchmark.subjects()) subjects.push_back(std::move(subject));
    if (!benchmark.format.empty()) open_groups.push_back(benchmark.name);
  }
}

void Setup::check_names(const measure::Selection& selection, const Names& names) const {
  selection.check_every_glob_picks(names.subjects, names.open_groups);
  // A rule for one of the project's benchmarks is no mistake, whatever runs today.
  Names all = replaced;
  all.subjects.insert(all.subjects.end(), names.subjects.begin(), names.subjects.end());
  all.open_groups.insert(all.open_groups.end(), names.open_groups.begin(), names.open_groups.end());
  all.open_groups.insert(all.open_groups.end(), names.partial_groups.begin(),
                         names.partial_groups.end());
  policy.check_every_rule_applies(all.subjects, all.open_groups);
}

Setup load_setup(const Request& request) {
  Setup setup;
  const auto file =
      request.config.empty() ? config::find_config(fs::current_path()) : request.config;
  if (file) setup.plan = config::load_plan(*file);
  setup.policy = config::load_policy(setup.plan.policy, request.policy);
  return setup;
}

Setup load_setup_to_run(const Request& request) {
  Setup setup = load_setup(request);
  auto& benchmarks = setup.plan.benchmarks;
  if (!request.build.empty()) setup.plan.build.command = shell_command(request.build);
  if (!request.run.empty()) {
    setup.replaced.add(benchmarks);
    benchmarks.clear();
    std::vector<std::string> commands;
    for (const std::string& command : request.run) add_once(commands, command);
    for (const std::string& command : commands) {
      benchmarks.push_back({.name = printable_line(command),
                            .command = shell_command(command),
                            .timed = request.format.empty(),
                            .format = request.format});
    }
  } else if (!request.format.empty()) {
    throw Error("--format applies only to --run", "in perfgate.toml, give a benchmark 'format'");
  }
  if (benchmarks.empty()) {
    throw Error(setup.plan.file.empty() ? "there is no perfgate.toml here or in a folder above"
                                        : quote(setup.plan.file.string()) + " has no [[benchmark]]",
                "run 'perfgate init', write a [[benchmark]] with a name and a command in "
                "perfgate.toml, or give "
                "--build 'make' --run './app'");
  }
  for (auto& benchmark : benchmarks) {
    benchmark.timeout = request.timeout.value_or(benchmark.timeout);
    if (request.count_instructions && benchmark.size.empty() && !benchmark.harness)
      benchmark.counts_instructions = true;
  }

  Names names;
  names.add(benchmarks);
  setup.check_names(request.measuring.selection, names);
  return setup;
}

}  // namespace perfgate::gate
