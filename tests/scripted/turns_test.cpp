// The two sides of a harness measure in turns.

#include "support/catch.hpp"
#include "support/scripted_pytest.hpp"

namespace perfgate::testing {
namespace {

std::ptrdiff_t launches_in_turns(const ScriptedRun& run, const std::string& test) {
  return std::ranges::count_if(run.calls, [&](const Call& call) {
    return call.is_beside_another && std::ranges::count(tests_in(call), test) > 0;
  });
}

}  // namespace

TEST_CASE("all but a few pairs take turns") {
  const ScriptedRun run = gate_pytest([](const Call&, PytestLaunch&) {});
  CHECK(launches_in_turns(run, "f::a") >= 2L * 14);
  CHECK_THAT(run.result("py/f::a", "time").schedule_reason, has("short turns"));
}

TEST_CASE("a loss that turns would hide fails at its true size") {
  using Flaw = std::function<void(PytestLaunch&)>;
  const auto [flaw, reason] = GENERATE(table<Flaw, std::string>({
      {[](PytestLaunch& launch) { launch.behaviour.turns.background = 1; }, "between its turns"},
      {[](PytestLaunch&) {}, "another change"},
      {[](PytestLaunch& launch) { launch.behaviour.turns = {}; }, "does not wait"},
      {[](PytestLaunch& launch) { launch.slow_down("f::b", 0.1); }, "another time"},
      {[](PytestLaunch& launch) { launch.behaviour.failure = "exited with status 1"; }, "fails"},
  }));
  const ScriptedRun run = gate_pytest(
      [&, &flaw = flaw](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::head)
          call.is_beside_another ? flaw(launch) : launch.slow_down("f::b", 1.3);
      },
      "", {.jobs = 1});
  const Result& result = run.result("py/f::b", "time");
  CAPTURE(reason);
  CHECK(run.report.verdict == Outcome::fail);
  CHECK_THAT(result.sides.head.min, near(130e-6));
  CHECK_THAT(result.schedule_reason, has(reason));
}

TEST_CASE("turns are still checked after a pair without them has agreed") {
  int plain_launches = 0;
  const ScriptedRun run = gate_pytest(
      [&](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::head && !call.is_beside_another && launch.is_brief() &&
            ++plain_launches > 1)
          launch.slow_down("f::b", 1.3);
      },
      "", {.measure_all = true});
  CHECK_THAT(run.result("py/f::b", "time").schedule_reason, has("cannot take turns"));
}

TEST_CASE("one pair with a busy compiler does not end the turns") {
  int launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.is_beside_another && ++launches == 6) launch.behaviour.turns.background = 1;
  });
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(launches_in_turns(run, "f::a") >= 2L * 15);
}

TEST_CASE("two copies never run at once where the config or their memory forbids it") {
  const auto [keys, bytes] = GENERATE(table<std::string, double>({
      {"[[policy.rule]]\nmatch = 'py/g::c'\nschedule = 'interleaved'", 1e6},
      {"prepare = ['clean']", 1e6},
      {"", 3e9},
  }));
  const ScriptedRun run = gate_pytest(
      [bytes = bytes](const Call&, PytestLaunch& launch) { launch.behaviour.peak_bytes = bytes; },
      keys);
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(launches_in_turns(run, "g::c") == 0);
}

TEST_CASE("a budget that is enough for the shared launches is enough for all of their tests") {
  const ScriptedRun run = gate_pytest([](const Call&, PytestLaunch&) {}, "", {.budget = 3});
  for (const char* const test : {"py/f::a", "py/f::b", "py/g::c"})
    CHECK(run.result(test, "time").verdict == Verdict::ok);
}

}  // namespace perfgate::testing
