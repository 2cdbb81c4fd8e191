#include "app/versus.hpp"

#include "app/pair/causes.hpp"
#include "app/pair/pipeline.hpp"
#include "policy/verdict/judge.hpp"
#include "workload/two_commands.hpp"

namespace perfgate::app {
namespace {

// Of a perfgate.toml, only the policy counts.
Setup setup_of(const VersusRequest& request) {
  Setup setup = load_setup(request.measuring.rules);
  setup.replaced.add(setup.plan.benchmarks);
  setup.selection = request.measuring.rules.selection;
  config::Benchmark benchmark{
      .name = clean_line(request.commands.head),
      .kind = workload::two_commands(
          {shell_command(request.commands.base), shell_command(request.commands.head)},
          request.prepare.empty() ? Command() : shell_command(request.prepare),
          request.measuring.format),
      .lineage = {.is_of_commits = false}};
  benchmark.kind->take(request.measuring.overrides);
  setup.plan = {.benchmarks = {benchmark}};
  setup.expand();
  return setup;
}

workspace::Workspace present_folder_twice(const fs::path& scratch) {
  workspace::Workspace both{.environment = os::inherited_environment()};
  for (const Side side : both_sides) {
    const fs::path own = scratch / name_of(side);
    fs::create_directory(own);
    both.trees[side].site = {.entry = own, .folder = fs::current_path(), .tmp = own};
  }
  return both;
}

}  // namespace

Answer run(const VersusRequest& request, Session& session) {
  return attempt(session.heading, [&](Report& report) {
    const MeasuringRequest& measuring = request.measuring;
    report.seed = measuring.seed;
    report.sources = {{.name = request.commands.base}, {.name = request.commands.head}};
    const Setup setup = setup_of(request);
    report.policy = setup.policy.name;

    const TemporaryFolder scratch;
    const workspace::Workspaces workspaces{
        {"", present_folder_twice(fs::canonical(scratch.path()))}};
    const auto executor = execute::local_executor(
        {setup.plan, setup.picked(), setup.policy, options_of(measuring, setup),
         measuring.overrides, true, session.host, session.progress});
    executor->start(workspaces);
    const Measurements measurements = executor->run();
    report.add_findings(policy::judge(measurements, setup.policy));
    throw_if_cut_short(measurements);
    setup.check_names(names_in(measurements, setup));
    const std::vector<const Measured*> sources(report.results.size(),
                                               &measurements.benchmarks.front());
    add_causes(report.results, sources, measurements, request.explain ? executor.get() : nullptr,
               {}, session.progress);
  });
}

}  // namespace perfgate::app
