#include "support/catch.hpp"
#include "support/scripted_gate.hpp"

namespace perfgate::testing {
namespace {

ScriptedRun run_iterating(const std::string& min_sample_time, double start_up, double base,
                          double head) {
  return run_scripted(
      "[[benchmark]]\nname = 'a'\ncommand = ['a', '{iterations}']\nmin_sample_time = '" +
          min_sample_time + "'",
      [&](const Call& call) {
        const double count = std::stod(call.arguments.at(0));
        return call.working(start_up + count * base, start_up + count * head);
      });
}

}  // namespace

TEST_CASE("a timed command gets the iterations that fill its sample on the faster side") {
  const ScriptedRun run = run_iterating("250ms", 0, 1.0 / 512, 1.0 / 256);
  const Result& result = run.result("a", "wall_time");
  CHECK(result.iterations == 128);
  CHECK(result.sides.head.median == 1.0 / 256);
  CHECK(result.verdict == Verdict::regressed);
  CHECK(run.calls.back().arguments.at(0) == "128");
}

TEST_CASE("a slow start does not leave the iterations at one") {
  const ScriptedRun run = run_iterating("100ms", 0.4, 0.005, 0.006);
  CHECK(run.result("a", "wall_time").iterations >= 80);
  CHECK_THAT(join(run.result("a", "wall_time").notes, " "), has("0.4 s that it takes to start"));
}

TEST_CASE("a command whose time does not grow with its iterations is an error") {
  const ScriptedRun run = run_iterating("100ms", 0.01, 0, 0);
  CHECK(run.result("a", "wall_time").fault.value_or(Fault()).kind == FaultKind::unmeasurable);
}

}  // namespace perfgate::testing
