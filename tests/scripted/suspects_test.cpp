#include <fmt/format.h>

#include "report/terminal.hpp"
#include "report/text/errors.hpp"
#include "support/catch.hpp"
#include "support/scripted_gate.hpp"
#include "util/text.hpp"

// What looks worse is followed up, and no evidence of it is dropped.
namespace perfgate::testing {
namespace {

// Head goes round `figures`, and base always prints 100. A pair takes 10 s.
auto cycling(const std::vector<double>& figures) {
  return [figures](const Call& call) {
    return Behaviour{
        .cpu_seconds = 5,
        .prints = fmt::format(
            "{}", call.side == Side::base ? 100 : figures[call.number % figures.size()])};
  };
}

std::string printed(const ScriptedRun& run) {
  return report::error_details(run.report) + report::to_terminal(run.report, false);
}

const Behaviour segfault{
    .prints = "last words", .failure = "was killed by SIGSEGV", .crashed = true};

}  // namespace

TEST_CASE("a suspect gets overtime and a benchmark that only is undecided does not") {
  const ScriptedRun suspect = run_scripted(scoring_program("a"), cycling({100, 140, 120}));
  CHECK(suspect.report.verdict == Outcome::fail);
  CHECK((suspect.seconds > 60 && suspect.seconds < 600));

  const ScriptedRun undecided = run_scripted(scoring_program("a"), cycling({94, 106, 100}));
  CHECK(undecided.report.verdict == Outcome::pass);
  CHECK(undecided.seconds == 60);
  const double most = undecided.result("a", "score").interval.value_or(Interval()).high;
  CHECK_THAT(
      printed(undecided),
      has(fmt::format("A loss of up to {:.1f}% could be hiding in score of 'a'.", 100 * most)));
}

TEST_CASE("a result that cannot rule out four times its threshold gets overtime") {
  const ScriptedRun run = run_scripted(scoring_program("a"), cycling({80, 120, 100}));
  CHECK(run.report.verdict == Outcome::pass);
  CHECK((run.seconds > 60 && run.seconds < 600));
}

TEST_CASE("one stall of base lets no suspect go") {
  const ScriptedRun run =
      run_scripted(scoring_program("a") + "[policy]\novertime = 5", [](const Call& call) {
        Behaviour behaviour = cycling({80, 160})(call);
        if (call.side == Side::base && call.number == 3) behaviour.prints = "2000";
        return behaviour;
      });
  CHECK(run.report.verdict == Outcome::inconclusive);
}

TEST_CASE("a metric that only warns does not hold a run to its time limit") {
  const ScriptedRun run = run_scripted(
      scoring_program("a") + "[policy]\naction = 'warn'\ntime_limit = '1h'", cycling({60, 160}));
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(run.seconds == 310);
}

TEST_CASE("a run in which nothing is gated passes only if its policy asks only for warnings") {
  const auto [keys, outcome] = GENERATE(table<std::string, Outcome>({
      {"[policy]\nextends = 'memory'", Outcome::error},
      {"[policy]\nextends = 'memory'\naction = 'warn'", Outcome::pass},
      {"[policy]\naction = 'warn'", Outcome::pass},
      {"[[policy.rule]]\nmetric = 'score'\naction = 'warn'", Outcome::pass},
  }));
  CHECK(run_scripted(scoring_program("a") + keys, cycling({200})).report.verdict == outcome);
}

TEST_CASE("a benchmark that head renames draws a warning of its own kind") {
  const auto [keys, is_warned_of, outcome] = GENERATE(table<std::string, bool, Outcome>({
      {"", true, Outcome::pass},
      {"allow = ['removed-benchmark']", false, Outcome::pass},
      {"[policy]\non_warning = 'fail'", true, Outcome::error},
      {"[policy]\non_removed = 'fail'", false, Outcome::fail},
  }));
  const ScriptedRun run =
      run_scripted(timed_program("a", "format = 'go'\n" + keys), [](const Call& call) {
        return Behaviour{.prints = fmt::format("BenchmarkX 10 5 ns/op\nBenchmark{} 10 5 ns/op\n",
                                               call.side == Side::base ? "Old" : "New")};
      });
  CHECK(run.report.verdict == outcome);
  CHECK(contains(printed(run), "[removed-benchmark]") == is_warned_of);
}

TEST_CASE("a suspect that stays unsettled is exit 3 whatever else passed") {
  const auto run_with = [](const std::string& keys, std::optional<double> budget = {}) {
    return run_scripted(scoring_program("a") + scoring_program("steady") + "[policy]\n" + keys,
                        [](const Call& call) {
                          return call.program == "a"
                                     ? cycling({60, 220})(call)
                                     : Behaviour{.cpu_seconds = 0.001, .prints = "1"};
                        },
                        {.budget = budget});
  };
  const ScriptedRun usual = run_with("");
  CHECK(usual.report.verdict == Outcome::inconclusive);
  CHECK(usual.series("a", "score").seconds == 600);
  CHECK(run_with("overtime = 2").series("a", "score").seconds == 120);
  CHECK(run_with("runs = 6").series("a", "score").seconds == 70);
  CHECK(run_with("runs = 6").report.verdict == Outcome::inconclusive);
  CHECK(run_with("gross = '50%'").report.verdict == Outcome::pass);
  CHECK(run_with("action = 'warn'").series("a", "score").seconds == 60);

  const ScriptedRun hurried = run_with("", 115);
  CHECK(hurried.report.verdict == Outcome::inconclusive);
  CHECK(hurried.seconds <= 115);
}

TEST_CASE("a slowdown in some runs counts by its mean") {
  const ScriptedRun run = run_scripted(
      timed_program("a") + "[policy]\nschedule = 'interleaved'",
      [](const Call& call) { return call.working(0.1, call.number % 5 == 0 ? 0.3 : 0.1); });
  const Result& result = run.result("a", "wall_time");
  CHECK(result.verdict == Verdict::regressed);
  CHECK(result.statistic == Statistic::mean);
  CHECK_THAT(result.change.value_or(0), near(0.4, 0.1));
}

TEST_CASE("a wait in some runs is found though no solo pair met it before lockstep") {
  const ScriptedRun run = run_scripted(timed_program("a"), [](const Call& call) {
    return Behaviour{.waiting_seconds = call.side == Side::head && call.number % 5 == 4 ? 0.2 : 0};
  });
  CHECK(run.report.verdict == Outcome::fail);
  CHECK_THAT(run.result("a", "wall_time").schedule_reason, has("head sometimes waits"));
}

TEST_CASE("a crash of head in lockstep is an error with its signal and output") {
  const bool recurs = GENERATE(false, true);
  const ScriptedRun run = run_scripted(timed_program("a"), [&](const Call& call) {
    const bool crashes =
        call.side == Side::head && call.is_beside_another && (recurs || call.number == 3);
    return crashes ? segfault : Behaviour();
  });
  CHECK(run.report.verdict == Outcome::error);
  CHECK_THAT(printed(run),
             has("on head, 'a' was killed by SIGSEGV in lockstep") && has("last words"));
}

TEST_CASE("a hang that only head has in lockstep is an error") {
  const ScriptedRun run = run_scripted(timed_program("a"), [](const Call& call) {
    const bool hangs = call.side == Side::head && call.is_beside_another && call.number == 3;
    return Behaviour{.waiting_seconds = hangs ? 1000.0 : 0.0};
  });
  CHECK(run.report.verdict == Outcome::error);
  CHECK_THAT(printed(run), has("on head") && has("in lockstep"));
}

TEST_CASE("what is expected is looked for in lockstep too") {
  const ScriptedRun run = run_scripted(timed_program("a", "expect = 'done'"), [](const Call& call) {
    const bool skips = call.side == Side::head && call.is_beside_another && call.number == 3;
    return Behaviour{.prints = skips ? "" : "done"};
  });
  CHECK(run.report.verdict == Outcome::error);
  CHECK_THAT(printed(run), has("'expect'") && has("in lockstep"));
}

TEST_CASE("a failure in lockstep is looked for alone even if both sides have it") {
  const ScriptedRun run = run_scripted(timed_program("a"), [](const Call& call) {
    return call.number >= 3 && call.number % 3 == 0 ? segfault : Behaviour();
  });
  CHECK(run.report.verdict == Outcome::error);
  CHECK_THAT(printed(run), has("SIGSEGV") && !has("in lockstep"));
}

TEST_CASE("a clash that hits whichever copy comes second is excused and shown") {
  bool is_second = true;
  const ScriptedRun run =
      run_scripted(timed_program("a"),
                   [&](const Call& call) {
                     if (call.is_beside_another) is_second = !is_second;
                     return call.is_beside_another && is_second ? segfault : Behaviour();
                   },
                   {.seed = GENERATE(1U, 2U, 3U, 4U)});
  CHECK(run.report.verdict == Outcome::pass);
  CHECK_THAT(printed(run), has("SIGSEGV") && has("last words") && has("two copies"));
}

TEST_CASE("a clash that seldom happens is not blamed on head") {
  std::size_t pairs = 0;
  const ScriptedRun run = run_scripted(timed_program("a"), [&](const Call& call) {
    if (!call.is_beside_another) return Behaviour();
    const std::size_t pair = pairs++ / 2;
    if (pair != (call.side == Side::head ? 0 : 20)) return Behaviour();
    return Behaviour{.failure = "exited with status 1"};
  });
  CHECK(run.report.verdict == Outcome::pass);
  CHECK_THAT(printed(run), has("two copies"));
}

TEST_CASE("a loss in lockstep that solo pairs cannot confirm is no pass") {
  const ScriptedRun run = run_scripted(
      timed_program("a") + "[policy]\ntime_limit = '5s'\novertime = 2", [](const Call& call) {
        return call.is_beside_another ? call.working(0.1, 0.11)
                                      : call.working(0.1, call.number % 2 == 0 ? 0.05 : 0.2);
      });
  CHECK(run.result("a", "wall_time").schedule == "interleaved");
  CHECK(run.report.verdict == Outcome::inconclusive);
  CHECK(run.seconds > 9);
  CHECK_THAT(printed(run), has("showed +10.0%, which solo runs did not confirm"));
}

TEST_CASE("a metric that a rule gates must not be missing from a launch") {
  const auto verdict_with = [](const std::string& rule) {
    return run_scripted(timed_program("a", "format = 'go'") + rule,
                        [](const Call& call) {
                          const bool has_rate = call.side == Side::base || call.number != 2;
                          return Behaviour{.prints = fmt::format("BenchmarkX 10 5 ns/op{}\n",
                                                                 has_rate ? " 100 MB/s" : "")};
                        })
        .report.verdict;
  };
  CHECK(verdict_with("") == Outcome::pass);
  CHECK(verdict_with("[[policy.rule]]\nunit = 'B/s'\nmetric = '?*'\naction = 'fail'") ==
        Outcome::error);
}

TEST_CASE("a budget that is enough is not called too small because the slow come first") {
  std::string config;
  for (int i = 0; i < 10; ++i) config += scoring_program(fmt::format("b{}", i));
  std::size_t launches = 0;
  const ScriptedRun run =
      run_scripted(config,
                   [&](const Call&) {
                     return Behaviour{.cpu_seconds = ++launches <= 36 ? 0.2 : 0.002, .prints = "1"};
                   },
                   {.budget = 11});
  CHECK(run.report.verdict == Outcome::pass);
  CHECK_THAT(run.log, !has("too small"));
}

TEST_CASE("a budget that is too small goes on verdicts and is reported once") {
  std::string config;
  for (int i = 0; i < 131; ++i) config += scoring_program(fmt::format("b{}", i));
  const ScriptedRun run = run_scripted(
      config, [](const Call&) { return Behaviour{.cpu_seconds = 0.25, .prints = "1"}; },
      {.budget = 60});
  const auto& all = run.measurements.benchmarks;
  const auto decided =
      std::count_if(run.report.results.begin(), run.report.results.end(),
                    [](const Result& result) { return result.verdict == Verdict::ok; });
  CHECK(decided >= 8);
  // Only the last, for the forecast, and the one that the budget cut short get runs and no verdict.
  CHECK(std::count_if(all.begin(), all.end(),
                      [](const Measured& each) { return !each.samples.empty(); }) <= decided + 2);
  CHECK(run.report.verdict == Outcome::error);
  CHECK(run.log.find("too small") < run.log.find("[4/131]"));
  CHECK(report::error_details(run.report) ==
        fmt::format("error: the budget of 60 s ran out with {} of 131 benchmarks not measured; the "
                    "whole suite needs at least about 19 min\n"
                    "fix: raise --budget, or pick fewer benchmarks with --filter\n",
                    131 - decided));
}

}  // namespace perfgate::testing
