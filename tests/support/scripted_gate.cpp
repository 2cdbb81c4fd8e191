#include "support/scripted_gate.hpp"

#include <fmt/format.h>

#include "config/expand/expand_files.hpp"
#include "config/policy/load_policy.hpp"
#include "execute/executor.hpp"
#include "policy/verdict/judge.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace perfgate::testing {
namespace {

class KeptProgress final : public Progress {
 public:
  void step(const std::string& line) override { log += line + "\n"; }

  std::string log;
};

workspace::Workspace empty_trees_in(const fs::path& folder, bool has_base) {
  workspace::Workspace built{.has_base = has_base, .cache_folder = folder};
  for (const Side side : built.sides()) {
    const fs::path entry = folder / name_of(side);
    built.trees[side].site = {folder / "checkout", entry, entry / "tree", entry / "tree",
                              entry / "tmp"};
    fs::create_directories(entry / "tree");
  }
  return built;
}

}  // namespace

ScriptedRun run_scripted(const std::string& config,
                         const std::function<Behaviour(const Call&)>& script,
                         const schedule::Options& options, bool has_base) {
  const config::Plan plan = plan_of(config);
  ScriptedRun run{.policy = config::load_policy(plan.policy, {})};
  const TemporaryFolder folder;
  const workspace::Workspaces workspaces{{"", empty_trees_in(folder.path(), has_base)}};

  Sides<std::map<std::string, std::size_t>> counts;
  ScriptedHost host([&](const os::Launch& launch, std::size_t at_once) {
    const Side side =
        path_within(launch.directory, folder.path() / "head") ? Side::head : Side::base;
    const auto& words = launch.arguments;
    Behaviour behaviour = script(run.calls.emplace_back(Call{side,
                                                             words.front(),
                                                             {words.begin() + 1, words.end()},
                                                             counts[side][words.front()]++,
                                                             at_once > 1,
                                                             at_once > 2,
                                                             launch.core}));
    if (!behaviour.uses) behaviour.uses = {{{launch.directory / words.front(), os::Use::executed}}};
    if (!behaviour.writes.empty())
      behaviour.uses->written.insert(launch.directory / behaviour.writes);
    return behaviour;
  });

  const auto expanded = config::expand_files(plan.benchmarks, {folder.path()}).benchmarks;
  std::vector<const config::Benchmark*> benchmarks;
  benchmarks.reserve(expanded.size());
  for (const config::Benchmark& benchmark : expanded) benchmarks.push_back(&benchmark);
  KeptProgress progress;
  const auto executor = execute::local_executor(
      {plan, benchmarks, run.policy, options, {}, has_base, host, progress});
  executor->start(workspaces);
  run.measurements = executor->run();
  run.report = policy::judge(run.measurements, run.policy);
  run.log = progress.log;
  run.seconds = host.now();
  return run;
}

double Call::wobble(double noise) const {
  const auto phase = static_cast<double>((number * (side == Side::base ? 2 : 3)) % 5);
  return is_beside_another ? 1 : 1 + noise * (phase - 2) / 2;
}

std::string ScriptedRun::turns() const {
  std::string letters;
  for (const Call& call : calls) {
    if (!letters.ends_with(call.program[0])) letters += call.program[0];
  }
  return letters;
}

const Result& ScriptedRun::result(const std::string& benchmark, const std::string& metric) const {
  const auto found = std::find_if(
      report.results.begin(), report.results.end(),
      [&](const Result& each) { return each.benchmark == benchmark && each.metric == metric; });
  REQUIRE(found != report.results.end());
  return *found;
}

const Series& ScriptedRun::series(const std::string& benchmark, const std::string& metric) const {
  for (const Measured& measured : measurements.benchmarks) {
    for (const Series& each : measured.series) {
      if (each.subject.benchmark == benchmark && each.subject.metric.name == metric) return each;
    }
  }
  throw std::logic_error("there is no series for " + benchmark + " " + metric);
}

std::string timed_program(const std::string& name, const std::string& more_keys) {
  return fmt::format("[[benchmark]]\nname = '{0}'\ncommand = ['{0}']\n{1}\n", name, more_keys);
}

std::string scoring_program(const std::string& name) {
  return timed_program(name, "metric = [{ name = 'score', pattern = '(.+)', unit = 's' }]");
}

}  // namespace perfgate::testing
