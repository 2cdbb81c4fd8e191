#include "measure/preparation.hpp"

#include <fmt/format.h>

#include "util/text.hpp"

namespace perfgate::measure {
namespace {

std::optional<Fault> compile_harness(const config::FunctionHarness& harness, Side side,
                                     const workspace::Workspace& workspace, Runner& runner) {
  if (harness.sources[side].empty()) return std::nullopt;
  const fs::path& folder = workspace.tree(side).site.folder;
  remove_tree(folder / harness.program.parent_path());
  for (const auto& [path, text] : harness.sources[side]) publish_file(folder / path, text);

  os::Launch launch = runner.launch_of(harness.compile);
  launch.directory = folder;
  launch.environment["PWD"] = folder;
  launch.timeout = workspace.build.timeout;
  for (const auto& [name, value] : workspace.build.env) launch.environment[name] = value;
  // A compiler's first error is the one to read.
  constexpr std::size_t bytes_shown = 3000;
  std::string output;
  launch.on_output = [&](os::Stream /*stream*/, std::string_view chunk) {
    output += chunk.substr(0, bytes_shown - output.size());
  };
  os::Finished finished = os::run(launch);
  if (!finished.failure) return std::nullopt;
  finished.tail = output;
  return Fault{
      FaultKind::build_failed, side,
      fmt::format("on {}, {} does not compile: the compiler {}{}\n  command: {}\n"
                  "fix: repair it, or give 'flags' the include paths and libraries that it needs; "
                  "a function that an #if switches off goes in 'exclude'",
                  name_of(side), quote(harness.file.string()), *finished.failure,
                  finished.last_lines(bytes_shown), harness.compile.text())};
}

void add_faults(const Faults& more, Faults& faults) {
  for (const Side side : both_sides) {
    if (!faults[side]) faults[side] = more[side];
  }
}

}  // namespace

workspace::Period Preparation::prepare(const config::Benchmark& benchmark,
                                       const workspace::Workspace& workspace,
                                       Sides<Runner>& runners, std::array<Side, 2> order,
                                       Faults& faults) {
  workspace::Period period;
  if (!benchmark.setup.empty()) {
    const auto [setup, is_first] = setups_.try_emplace(
        {benchmark.entry_name(), benchmark.setup.text(), benchmark.cwd, benchmark.env},
        Done{faults});
    if (is_first)
      setup->second.period = set_up_both(runners, order, setup->second.faults, workspace);
    add_faults(setup->second.faults, faults);
    period = setup->second.period;
  }
  if (!benchmark.function) return period;

  const auto [compiled, is_first] = harnesses_.try_emplace(benchmark.function.get());
  for (const Side side : both_sides) {
    if (is_first && !faults[side])
      compiled->second[side] = compile_harness(*benchmark.function, side, workspace, runners[side]);
  }
  if (benchmark.is_new && !faults.base)
    faults.base = {FaultKind::run_failed, Side::base, "base has no such function"};
  add_faults(compiled->second, faults);
  return period;
}

}  // namespace perfgate::measure
