#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/scripted_gate.hpp"

// The order in which a suite's benchmarks are measured.
namespace perfgate::testing {
namespace {

// Base prints 100, and head the figure for its program, or else the same.
auto head_prints(std::map<std::string, double> figures) {
  return [figures = std::move(figures)](const Call& call) {
    const bool differs = call.side == Side::head && figures.contains(call.program);
    return Behaviour{.prints = fmt::format("{}", differs ? figures.at(call.program) : 100)};
  };
}

const std::string four_programs =
    scoring_program("a") + scoring_program("b") + scoring_program("c") + scoring_program("d");

}  // namespace

TEST_CASE("a regression is settled and named before the other benchmarks go on") {
  const ScriptedRun run =
      run_scripted(four_programs, head_prints({{"c", 150}, {"b", 101}, {"d", 103}}));
  CHECK(run.turns() == "abcdba");
  CHECK_THAT(run.log.substr(0, run.log.find('\n')),
             has("[1/4] c: ") && has("; score regressed, +50.0%"));
  CHECK_THAT(run.log.substr(run.log.find('\n')),
             has("[2/4] d") && has("[4/4] a") && !has("regressed"));
  CHECK(run.result("a", "score").sides.head.samples.size() == 16);
}

TEST_CASE("a regression that only warns is neither hurried nor named") {
  const ScriptedRun run = run_scripted(
      four_programs + "[[policy.rule]]\nmatch = 'c'\naction = 'warn'", head_prints({{"c", 150}}));
  CHECK(run.turns() == "abcdabcd");
  CHECK_THAT(run.log, !has("regressed"));
}

TEST_CASE("nothing runs in the middle of a benchmark that has a setup or a prepare") {
  const std::string key = GENERATE("setup", "prepare");
  const ScriptedRun run =
      run_scripted(scoring_program("a") + scoring_program("b") + scoring_program("c") + key +
                       " = ['c']\n" + scoring_program("d") + scoring_program("e"),
                   head_prints({}));
  CHECK(run.turns() == "ababcdede");
}

TEST_CASE("what looks worse than its threshold gets more of a budget") {
  const ScriptedRun run = run_scripted(
      scoring_program("even") + scoring_program("worse") + "[policy]\nthreshold = '1%'",
      [](const Call& call) {
        const double swing = std::array{1.0, 2.0, 0.5, 1.0, 0.5, 2.0}.at(call.number % 6);
        const double head = call.program == "worse" ? 105 : 100;
        return Behaviour{.prints = fmt::format("{}", call.side == Side::base ? 100 : head * swing)};
      },
      {.budget = 20});
  const auto pairs = [&](const char* name) { return run.series(name, "score").values.head.size(); };
  CHECK(pairs("worse") > 2 * pairs("even"));
  CHECK(pairs("worse") + pairs("even") >= 99);
}

}  // namespace perfgate::testing
