#include <fmt/format.h>

#include "policy/verdict/judge.hpp"
#include "support/catch.hpp"
#include "support/scripted_gate.hpp"

// When measuring ends, and what is recorded of that.
namespace perfgate::testing {
namespace {

// The program `steady` always prints 100. Head of any other goes round three figures that are far
// apart.
Behaviour scores(const Call& call) {
  constexpr std::array noisy{100.0, 60.0, 166.6667};
  const bool is_steady = call.program.starts_with("steady") || call.side == Side::base;
  return {.prints = fmt::format("{}", is_steady ? 100 : noisy.at(call.number % 3))};
}

}  // namespace

TEST_CASE("each series records why it stopped and at which look") {
  const ScriptedRun run = run_scripted(
      scoring_program("steady") + scoring_program("noisy") + scoring_program("hurried") +
          scoring_program("late") +
          "[policy]\nmax_runs = 30\n[[policy.rule]]\nmatch = 'hurried'\ntime_limit = '1us'\n"
          "[[policy.rule]]\nmatch = 'late'\ntime_limit = '2.9s'\novertime = 1",
      scores);
  const auto stop_of = [&](const char* name) {
    const Stop stop = run.series(name, "score").stop;
    return fmt::format("{} at {}: {} of {}", name_of(stop.reason), stop.look, stop.look_share,
                       stop.share);
  };
  // Looks are planned after 9, 13, 17 and 23 launches, and at the end of any overtime.
  CHECK(stop_of("steady") == "settled at 17: 0.1 of 0.25");
  CHECK(stop_of("noisy") == "runs at 31: 0.5 of 0.25");
  CHECK(stop_of("hurried") == "time at 6: 0.5 of 0.25");
  CHECK(stop_of("late") == "time at 15: 0.5 of 0.25");
}

TEST_CASE("a sure loss ends early only once it is fairly surely past the threshold") {
  const auto losing = [](double head) {
    return run_scripted(scoring_program("a") + "[policy]\nthreshold = '2%'", [=](const Call& call) {
      constexpr std::array swings{0.94, 1.03, 1.0, 0.97, 1.06};
      return Behaviour{
          .prints =
              fmt::format("{}", call.side == Side::base ? 100 : head * swings.at(call.number % 5))};
    });
  };
  const ScriptedRun clear = losing(104);
  CHECK(clear.series("a", "score").stop.reason == StopReason::settled);
  CHECK(clear.result("a", "score").verdict == Verdict::regressed);
  const double at_best = clear.result("a", "score").interval.value_or(Interval()).low;
  CHECK((at_best > 0 && at_best < 0.02));
  CHECK(losing(102.2).series("a", "score").stop.reason == StopReason::time);
}

TEST_CASE("a pass takes no more runs in a large suite than alone") {
  const auto pairs_beside = [](int others) {
    std::string config = scoring_program("a");
    for (int i = 0; i < others; ++i) config += scoring_program(fmt::format("steady{}", i));
    const ScriptedRun run = run_scripted(config, [](const Call& call) {
      constexpr std::array swings{90.0, 105.0, 100.0, 95.0, 110.0};
      const bool swings_now = call.program == "a" && call.side == Side::head;
      return Behaviour{.prints = fmt::format("{}", swings_now ? swings.at(call.number % 5) : 100)};
    });
    CHECK(run.result("a", "score").verdict == Verdict::ok);
    CHECK(run.result("a", "score").interval.value_or(Interval{0, 1}).high < 0.05);
    return run.series("a", "score").stop.look;
  };
  CHECK(pairs_beside(0) > 17);
  CHECK(pairs_beside(30) == pairs_beside(0));
}

TEST_CASE("judging takes the recorded look and does not count the suite again") {
  ScriptedRun run = run_scripted(
      scoring_program("noisy") + scoring_program("steady") + "[policy]\nmax_runs = 30", scores);
  const auto upper_end = [&] {
    return policy::judge(run.measurements, run.policy)
        .results.at(0)
        .interval.value_or(Interval())
        .high;
  };
  const double in_the_suite = upper_end();
  run.measurements.benchmarks.pop_back();
  CHECK(upper_end() == in_the_suite);
  run.measurements.benchmarks.at(0).series.at(0).stop.look_share /= 10;
  CHECK(upper_end() > in_the_suite);
}

TEST_CASE("parts of a run spend no more than their allowance") {
  const auto part = [](const std::string& config) {
    return run_scripted(config, scores, {.allowance = 0.5}).measurements;
  };
  const Measurements whole =
      merge({part(scoring_program("steady")), part(timed_program("a") + timed_program("b"))});
  double spent = 0;
  for (const Measured& measured : whole.benchmarks) {
    for (const Series& series : measured.series) spent += series.stop.share;
  }
  CHECK(whole.benchmarks.size() == 3);
  CHECK_THAT(spent, near(1));
}

TEST_CASE("the budget that a settled benchmark leaves goes to an undecided one") {
  const ScriptedRun run =
      run_scripted(scoring_program("noisy") + scoring_program("steady") +
                       "[policy]\nthreshold = '0%'\nmax_runs = 1000000\ntime_limit = '1h'",
                   scores, {.budget = 60});
  CHECK(run.turns() == "nsnsn");
  CHECK(run.result("steady", "score").sides.head.samples.size() == 16);
  CHECK(run.series("noisy", "score").stop.reason == StopReason::budget);
  CHECK_THAT(run.result("noisy", "score").notes.at(0), has("The budget ran out"));
  CHECK((run.seconds > 59.5 && run.seconds < 60.01));
}

TEST_CASE("a benchmark that the budget never reached is an error and not a pass") {
  const ScriptedRun run = run_scripted(scoring_program("steady") + scoring_program("b"), scores,
                                       {.budget = 0.1, .budget_fix = "ask for more"});
  const Fault fault = run.result("b", "score").fault.value_or(Fault());
  CHECK(run.report.verdict == Outcome::error);
  CHECK(fault.kind == FaultKind::unmeasurable);
  CHECK(fault.problem.fix == "ask for more");
}

TEST_CASE("head goes on alone if base fails and nothing does if head fails") {
  const Side broken = GENERATE(Side::base, Side::head);
  const ScriptedRun run =
      run_scripted(timed_program("a") + timed_program("b"), [&](const Call& call) {
        const bool fails = call.program == "a" && call.side == broken && call.number == 1;
        return fails ? Behaviour{.prints = "last words", .failure = "was killed by SIGSEGV"}
                     : Behaviour();
      });
  const Fault fault = run.result("a", "wall_time").fault.value_or(Fault());
  CHECK(run.report.verdict == Outcome::error);
  CHECK(fault.side == broken);
  CHECK_THAT(fault.problem.text(), has("SIGSEGV") && has("last words"));
  CHECK(run.series("a", "wall_time").values.head.size() == (broken == Side::base ? 6 : 1));
  CHECK(run.series("a", "wall_time").stop.reason == StopReason::failed);
  CHECK(run.result("b", "wall_time").verdict == Verdict::ok);
}

TEST_CASE("a launch that hangs costs its timeout and no more") {
  const ScriptedRun run = run_scripted(timed_program("a", "timeout = '1h'"),
                                       [](const Call& call) { return call.working(1, 1e9); });
  CHECK(run.result("a", "wall_time").fault.value_or(Fault()).kind == FaultKind::timeout);
  CHECK(run.seconds <= 3601);
}

TEST_CASE("an interrupt keeps the benchmarks that have a counted pair and is no pass") {
  const ScriptedRun run =
      run_scripted(scoring_program("steady") + scoring_program("b"), [](const Call& call) {
        if (call.program == "b" && call.number == 1) throw Interrupted({"interrupted by SIGINT"});
        return scores(call);
      });
  REQUIRE(run.report.results.size() == 1);
  CHECK_THAT(run.result("steady", "score").notes.at(0),
             has("interrupted before this was finished"));
  CHECK(run.report.verdict == Outcome::error);
  CHECK(run.report.problem.value_or(Problem()).cause == "interrupted by SIGINT");
}

}  // namespace perfgate::testing
