#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/scripted_gate.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

// pytest's benchmarks share all of their launches, in which the two sides take turns.
namespace perfgate::testing {
namespace {

using TestNames = std::vector<std::string>;

struct PytestLaunch {
  std::map<std::string, double> microseconds;  // By test.
  Behaviour behaviour{.cpu_seconds = 0.5};
};

using PytestScript = std::function<void(const Call&, PytestLaunch&)>;

TestNames values_of(const Call& call, const std::string& option) {
  TestNames values;
  for (const std::string& argument : call.arguments) {
    if (argument.starts_with(option)) values.push_back(argument.substr(option.size()));
  }
  return values;
}

TestNames tests_in(const Call& call) {
  return values_of(call, "--perfgate-case=");
}

// The tests are f::a, f::b and g::c.
ScriptedRun gate_pytest(const PytestScript& script, const std::string& more_keys = "",
                        const schedule::Options& options = {}) {
  return run_scripted(
      "[[benchmark]]\nname = 'py'\nharness = 'pytest-benchmark'\ncommand = ['pytest']\n" +
          more_keys,
      [&](const Call& call) -> Behaviour {
        const TestNames tests = tests_in(call);
        if (tests.empty())
          return {.prints = "perfgate case: f::a\nperfgate case: f::b\nperfgate case: g::c\n"};
        PytestLaunch launch;
        for (const std::string& test : tests) launch.microseconds[test] = test == "g::c" ? 8 : 100;
        launch.behaviour.turns = {4 * tests.size(), tests.size()};
        script(call, launch);
        TestNames entries;
        for (const auto& [test, time] : launch.microseconds)
          entries.push_back(
              fmt::format(R"({{"fullname": "{}", "stats": {{"mean": {}e-6}}}})", test, time));
        publish_file(values_of(call, "--perfgate-output=").front(),
                     R"({"machine_info": {}, "benchmarks": [)" + join(entries, ",") + "]}");
        return launch.behaviour;
      },
      options);
}

std::ptrdiff_t launches_of(const ScriptedRun& run, const TestNames& tests, bool in_turns) {
  return std::ranges::count_if(run.calls, [&](const Call& call) {
    return tests_in(call) == tests && call.is_beside_another == in_turns;
  });
}

void slow_down(PytestLaunch& launch, const std::string& test, double factor) {
  if (launch.microseconds.contains(test)) launch.microseconds[test] *= factor;
}

}  // namespace

TEST_CASE("a file's tests share their first pair, and all files share the later ones") {
  const ScriptedRun run = gate_pytest([](const Call&, PytestLaunch&) {});
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(launches_of(run, {"f::a", "f::b"}, false) == 2);
  CHECK(launches_of(run, {"g::c"}, false) == 2);
  CHECK(launches_of(run, {"f::a", "f::b", "g::c"}, true) >= 26);
  CHECK(launches_of(run, {"f::b"}, true) == 2);
  CHECK(run.calls.size() <= 46);
  for (const Call& call : run.calls) {
    if (tests_in(call).size() == 3)
      CHECK(values_of(call, "--perfgate-iterations=") == TestNames{"400", "400", "5000"});
  }
}

TEST_CASE("a test fails only on launches of its own") {
  const ScriptedRun run = gate_pytest([](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::base) return;
    slow_down(launch, "f::a", 1.2);
    if (launch.microseconds.size() > 1) slow_down(launch, "f::b", 1.2);
  });
  CHECK(run.result("py/f::a", "time").verdict == Verdict::regressed);
  CHECK(launches_of(run, {"f::a"}, true) >= 16);
  CHECK(run.result("py/f::b", "time").verdict == Verdict::ok);
  CHECK(run.result("py/g::c", "time").verdict == Verdict::ok);
}

TEST_CASE("a loss that turns would hide still fails") {
  using Flaw = std::function<void(PytestLaunch&)>;
  const auto [flaw, reason] = GENERATE(table<Flaw, std::string>({
      {[](PytestLaunch& launch) { launch.behaviour.turns.background = 1; }, "between its turns"},
      {[](PytestLaunch&) {}, "a larger loss"},
      {[](PytestLaunch& launch) { launch.behaviour.turns = {}; }, "does not wait"},
      {[](PytestLaunch& launch) { slow_down(launch, "f::b", 0.1); }, "does less work"},
      {[](PytestLaunch& launch) { launch.behaviour.failure = "exited with status 1"; }, "fails"},
  }));
  const ScriptedRun run = gate_pytest([&, &flaw = flaw](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::head)
      call.is_beside_another ? flaw(launch) : slow_down(launch, "f::b", 1.3);
  });
  CHECK(run.report.verdict == Outcome::fail);
  CHECK_THAT(run.result("py/f::b", "time").change.value_or(0), near(0.3, 0.1));
  CHECK_THAT(run.result("py/f::b", "time").schedule_reason, has(reason));
}

TEST_CASE("a loss that the other tests of its launches hide still fails") {
  const ScriptedRun run = gate_pytest([](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::head && launch.microseconds.size() == 1) slow_down(launch, "f::b", 1.15);
  });
  CHECK(run.result("py/f::b", "time").verdict == Verdict::regressed);
  CHECK_THAT(run.result("py/f::b", "time").change.value_or(0), near(0.15, 1e-6));
}

TEST_CASE("one pair with a busy compiler does not end the turns") {
  int launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.is_beside_another && ++launches == 6) launch.behaviour.turns.background = 1;
  });
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(launches_of(run, {"f::a", "f::b", "g::c"}, false) == 2);
}

TEST_CASE("a crash of head alone while the sides take turns is an error") {
  int launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::base || ++launches != 6) return;
    launch.behaviour.failure = "was killed by SIGSEGV";
    launch.behaviour.crashed = true;
  });
  CHECK(run.report.verdict == Outcome::error);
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
  CHECK(std::ranges::none_of(run.calls, &Call::is_beside_another));
}

TEST_CASE("a budget that is enough for the shared launches is enough for all of their tests") {
  const ScriptedRun run = gate_pytest([](const Call&, PytestLaunch&) {}, "", {.budget = 30});
  for (const char* const test : {"py/f::a", "py/f::b", "py/g::c"})
    CHECK(run.result(test, "time").verdict == Verdict::ok);
}

}  // namespace perfgate::testing
