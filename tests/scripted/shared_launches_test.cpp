#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/scripted_gate.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

// Catch2 takes long to start, so its quick test cases run in the same launches.
namespace perfgate::testing {
namespace {

using CaseNames = std::vector<std::string>;

// Nanoseconds that this case's benchmark takes, in a launch of those. -1 is a crash, and -2
// a failed assertion.
using CaseCost = std::function<double(const Call&, const std::string& name, const CaseNames& all)>;

bool has_argument(const Call& call, const std::string& argument) {
  return std::ranges::count(call.arguments, argument) > 0;
}

// As Catch2 2 with the test cases a, b and c, which takes a second to start.
Behaviour scripted_catch2(const Call& call, const CaseCost& cost) {
  if (has_argument(call, "--help")) return {.prints = "Catch --list-tests --list-test-names-only"};
  if (has_argument(call, "--list-test-names-only")) return {.prints = "a\nb\nc\n"};
  const CaseNames names = split(call.arguments.front(), ',');
  std::string report = "<Catch>";
  for (const std::string& name : names) {
    const double nanoseconds = cost(call, name, names);
    if (nanoseconds < -1) return {.failure = "exited with status 1"};
    if (nanoseconds < 0) return {.failure = "was killed by SIGSEGV", .crashed = true};
    report += fmt::format(
        "<TestCase name='{0}'><BenchmarkResults name='{0}'><mean value='{1}'/></BenchmarkResults>"
        "<OverallResult success='true'/></TestCase>",
        name, nanoseconds);
  }
  report += "</Catch>";
  if (!has_argument(call, "--out")) return {.cpu_seconds = 1, .prints = report};
  publish_file(call.arguments.at(2), report);
  return {.cpu_seconds = 1};
}

ScriptedRun gate_catch2(const CaseCost& cost, const std::string& more_keys = "",
                        const schedule::Options& options = {}) {
  return run_scripted(
      "[[benchmark]]\nname = 'm'\nharness = 'catch2'\ncommand = ['bench']\n" + more_keys,
      [&](const Call& call) {
        return call.program == "./bench" ? scripted_catch2(call, cost) : Behaviour();
      },
      options);
}

int measured_launches(const ScriptedRun& run, const std::string& spec) {
  return static_cast<int>(std::ranges::count_if(run.calls, [&](const Call& call) {
    return has_argument(call, "--out") && call.arguments.front() == spec;
  }));
}

}  // namespace

TEST_CASE("quick test cases get their verdicts from the same launches") {
  const ScriptedRun run = gate_catch2([](const Call&, const std::string& name, const CaseNames&) {
    return name == "b" ? 200 : 100;
  });
  CHECK(run.report.verdict == Outcome::pass);
  CHECK_THAT(run.result("m/a", "time").sides.head.median, near(100e-9));
  CHECK_THAT(run.result("m/b", "time").sides.head.median, near(200e-9));
  CHECK(run.result("m/c", "time").sides.head.samples.size() == 16);
  CHECK(measured_launches(run, "a,b,c") == 2 * 16);
  CHECK(measured_launches(run, "b") == 2);
}

TEST_CASE("a slow test case or a prepare keeps a case to its own launches") {
  const CaseCost cost = [](const Call&, const std::string& name, const CaseNames&) {
    return name == "b" ? 1e7 : 100;
  };
  const ScriptedRun run = gate_catch2(cost);
  CHECK(measured_launches(run, "a,c") == 2 * 16);
  CHECK(measured_launches(run, "b") == 2 * 17);
  CHECK(measured_launches(gate_catch2(cost, "prepare = ['clean']"), "a") == 2 * 17);
}

TEST_CASE("a loss in a shared launch fails only the test case that has it alone") {
  const ScriptedRun run =
      gate_catch2([](const Call& call, const std::string& name, const CaseNames& all) {
        const bool is_slower = name == "a" || (name == "b" && all.size() > 1);
        return call.side == Side::head && is_slower ? 150 : 100;
      });
  CHECK(run.result("m/a", "time").verdict == Verdict::regressed);
  CHECK(run.result("m/b", "time").verdict == Verdict::ok);
  CHECK(run.result("m/c", "time").verdict == Verdict::ok);
  CHECK(run.result("m/c", "time").sides.head.samples.size() == 16);
  CHECK(measured_launches(run, "a,b,c") < 16);
}

TEST_CASE("a loss that another test case hides in a shared launch still fails") {
  const ScriptedRun run =
      gate_catch2([](const Call& call, const std::string& name, const CaseNames& all) {
        return call.side == Side::head && name == "b" && all.size() == 1 ? 120 : 100;
      });
  CHECK(run.result("m/b", "time").verdict == Verdict::regressed);
}

TEST_CASE("shared launches never fail the gate by a limit or at the end of a budget") {
  const auto slower_in_company = [](const Call& call, const std::string& name,
                                    const CaseNames& all) {
    return call.side == Side::head && name == "b" && all.size() > 1 ? 400 : 100;
  };
  CHECK(gate_catch2(slower_in_company, "[[policy.rule]]\nmatch = 'm/b'\nmax = '200ns'")
            .report.verdict == Outcome::pass);
  const double budget = GENERATE(20, 30, 40);
  CHECK(gate_catch2(slower_in_company, "", {.budget = budget}).report.verdict != Outcome::fail);
}

TEST_CASE("test cases that fail only in each other's company get their verdicts alone") {
  const ScriptedRun run =
      gate_catch2([](const Call& call, const std::string& name, const CaseNames& all) {
        return has_argument(call, "--out") && name == "c" && all.size() > 1 ? -2 : 100;
      });
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(measured_launches(run, "a,b,c") == 2);
  CHECK(measured_launches(run, "c") == 2 * 17);
}

TEST_CASE("a crash in a shared launch is not lost and the other cases go on alone") {
  int launches = 0;
  const ScriptedRun run =
      gate_catch2([&](const Call& call, const std::string& name, const CaseNames&) {
        return call.side == Side::head && name == "b" && ++launches == 5 ? -1 : 100;
      });
  CHECK(run.report.verdict == Outcome::error);
  CHECK_THAT(run.result("m/a", "time").fault.value_or(Fault()).problem.cause,
             has("SIGSEGV") && has("test cases a, b, c"));
  CHECK(run.result("m/c", "time").verdict == Verdict::ok);
}

}  // namespace perfgate::testing
