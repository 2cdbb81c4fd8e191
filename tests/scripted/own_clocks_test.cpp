#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/scripted_gate.hpp"
#include "util/files.hpp"

// Lockstep for a Google benchmark, which times a part of its launch by its own two clocks.
namespace perfgate::testing {
namespace {

struct GoogleCase {
  double cpu = 100;  // Nanoseconds an iteration, like the next.
  double waiting = 0;
  double threads = 1;  // The others' work is not on its CPU clock.
  std::string more_fields;
};

// A briefer benchmark would take turns.
const std::string google_config =
    "[[benchmark]]\nname = 'm'\nharness = 'google-benchmark'\ncommand = ['bench']\n"
    "min_sample_time = '30ms'\n[policy]\nthreshold = '1%'\n";

// Two that share a core each take twice as long by the wall clock. Every launch lasts the same, as
// the harness chooses its own iterations.
ScriptedRun gate_google(const std::function<GoogleCase(const Call&)>& script,
                        const std::string& more_config = "", const std::string& name = "sort") {
  return run_scripted(google_config + more_config, [&](const Call& call) -> Behaviour {
    if (call.arguments.back() == "--benchmark_list_tests=true") return {0.001, 0, 1, 4e6, name};
    if (call.arguments.front() == "--benchmark_list_tests=true") return {0.001};
    const GoogleCase own = script(call);
    const double cpu = own.cpu * call.wobble(0.03);
    const std::string& output = call.arguments.back();
    publish_file(output.substr(output.find('=') + 1),
                 fmt::format(R"({{"context": {{}}, "benchmarks": [{{"name": "{}", "iterations": 100,
                             "real_time": {}, "cpu_time": {} {}}}]}})",
                             name, cpu * (call.is_beside_another ? 2 : 1) + own.waiting, cpu,
                             own.more_fields));
    return {0.02, 0.02 * own.waiting / own.cpu, own.threads};
  });
}

GoogleCase two_percent_slower(const Call& call) {
  return {call.side == Side::base ? 100.0 : 102.0};
}

}  // namespace

TEST_CASE("a Google benchmark runs in lockstep by its CPU clock") {
  const ScriptedRun run = gate_google(two_percent_slower);
  for (const char* const metric : {"real_time", "cpu_time"}) {
    const Result& result = run.result("m/sort", metric);
    CHECK(result.schedule == "lockstep");
    CHECK(result.verdict == Verdict::regressed);
    CHECK_THAT(result.change.value_or(0), near(0.02));
    CHECK_THAT(result.sides.base.sharp.at(0), near(100e-9));
    CHECK(result.sides.base.max < 104e-9);
  }
  CHECK(gate_google(two_percent_slower, "schedule = 'interleaved'").seconds > 2 * run.seconds);
}

TEST_CASE("what a harness's CPU clock cannot see still fails at its true size") {
  struct Unseen {
    GoogleCase base, head;
    double change;
    const char* reason;
  };
  const Unseen unseen =
      GENERATE(Unseen{{}, {.waiting = 20}, 0.2, "head spends time waiting"},
               Unseen{{}, {.waiting = 4}, 0.04, "one side waits more"},
               Unseen{{.threads = 2}, {.cpu = 200}, 1, "base uses more than one core"});
  const ScriptedRun run = gate_google(
      [&](const Call& call) { return call.side == Side::base ? unseen.base : unseen.head; },
      "schedule = 'lockstep'");
  const Result& result = run.result("m/sort", "real_time");
  CHECK(result.verdict == Verdict::regressed);
  CHECK(std::abs(result.change.value_or(0) - unseen.change) < 0.02);
  CHECK_THAT(result.schedule_reason, has(unseen.reason));
}

TEST_CASE("a manual time is never taken in lockstep") {
  const ScriptedRun run =
      gate_google(two_percent_slower, "schedule = 'lockstep'", "gpu/manual_time");
  CHECK_THAT(run.result("m/gpu/manual_time", "real_time").schedule_reason, has("its own figures"));
  CHECK(std::ranges::none_of(run.calls, &Call::is_beside_another));
}

TEST_CASE("a harness's other figures come from solo runs") {
  const auto with_a_rate = [](const Call& call) {
    return GoogleCase{.more_fields =
                          fmt::format(R"(, "items_per_second": {})",
                                      call.side == Side::base ? 100 : 50 + call.number % 2)};
  };
  const ScriptedRun ignored = gate_google(with_a_rate);
  CHECK(ignored.result("m/sort", "real_time").schedule == "lockstep");
  CHECK(ignored.result("m/sort", "items_per_second").schedule == "interleaved");
  CHECK(ignored.result("m/sort", "items_per_second").change < -0.4);

  const ScriptedRun gated =
      gate_google(with_a_rate, "[[policy.rule]]\nmetric = 'items_per_second'\naction = 'fail'");
  CHECK(gated.result("m/sort", "items_per_second").verdict == Verdict::regressed);
  CHECK_THAT(gated.result("m/sort", "real_time").schedule_reason, has("'items_per_second'"));
}

TEST_CASE("a failure that the harness reports only in lockstep is not lost") {
  bool has_failed = false;
  const ScriptedRun run = gate_google([&](const Call& call) {
    const bool fails = call.side == Side::head && call.is_beside_another && call.core >= 0 &&
                       !std::exchange(has_failed, true);
    return GoogleCase{.more_fields =
                          fails ? R"(, "error_occurred": true, "error_message": "lost")" : ""};
  });
  CHECK(run.report.verdict == Outcome::error);
  CHECK_THAT(run.report.results.at(0).fault.value_or(Fault()).problem.cause,
             has("'sort' failed: lost in lockstep"));
}

}  // namespace perfgate::testing
