// The survey, the screen and the confirmation of a harness's cases.

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "support/catch.hpp"
#include "support/scripted_pytest.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

const TestNames all_three{"f::a", "f::b", "g::c"};

bool has_company(const PytestLaunch& launch) {
  return launch.microseconds.contains("f::a");
}

}  // namespace

TEST_CASE("cases that have not changed get their verdicts from the same launches") {
  const ScriptedRun run = gate_pytest([](const Call&, PytestLaunch&) {});
  CHECK(run.report.verdict == Outcome::pass);
  CHECK_THAT(run.result("py/g::c", "time").sides.head.median, near(8e-6));
  CHECK(run.result("py/f::b", "time").sides.head.samples.size() == 16);
  CHECK(brief_launches_of(run, all_three) == 2L * 16);
  // Each side is also listed, glanced at and surveyed. Head is twice put to the test of
  // `unaffected`.
  CHECK(run.calls.size() <= 2 * (16 + 3) + 3);
  const auto& last = run.calls.back().arguments;
  CHECK_THAT(join(last, " "), has("0.006667,70,5,0,f::a") && has(",835,5,0,g::c"));
}

TEST_CASE("a case fails only on fresh pairs of its own") {
  std::size_t launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::base) return;
    launch.slow_down("f::a", 1.2);
    if (launch.is_brief() && ++launches <= 3) launch.slow_down("f::b", 1.2);
  });
  CHECK(run.result("py/f::a", "time").verdict == Verdict::regressed);
  // One more is head's test of `unaffected`.
  CHECK(brief_launches_of(run, {"f::a"}) ==
        2 * std::ssize(run.series("py/f::a", "time").values.head) + 1);
  CHECK(run.result("py/f::b", "time").verdict == Verdict::ok);
  CHECK(run.result("py/g::c", "time").verdict == Verdict::ok);
}

TEST_CASE("the verdict is that of a plain run, whatever a shortcut shows") {
  using Shows = std::function<bool(const PytestLaunch&)>;
  const auto [is_plain, note] = GENERATE(table<Shows, std::string>({
      {has_company, "all the benchmarks"},
      {[](const PytestLaunch& launch) { return !launch.is_brief(); }, "as long as in the survey"},
      {[](const PytestLaunch& launch) { return has_company(launch) && !launch.is_brief(); },
       "as long as"},
  }));
  const bool is_slower = GENERATE(true, false);
  const ScriptedRun run =
      gate_pytest([&, &is_plain = is_plain](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::base) return;
        // So that it leaves the screen, and f::b is without it.
        launch.slow_down("f::a", 2);
        if (is_plain(launch) == is_slower) launch.slow_down("f::b", 3);
      });
  const Result& result = run.result("py/f::b", "time");
  CHECK_THAT(result.change.value_or(-1), near(is_slower ? 2 : 0, 1e-6));
  CHECK_THAT(join(result.notes, " "), has(note));
}

TEST_CASE("a small cost that only a long launch reaches counts") {
  const ScriptedRun run = gate_pytest([](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::head && !launch.is_brief()) launch.slow_down("f::b", 1.1);
  });
  CHECK(run.result("py/f::b", "time").verdict == Verdict::regressed);
}

TEST_CASE("the machine's interruptions are stepped around, and a program's own spikes count") {
  const bool is_its_own = GENERATE(true, false);
  int launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    const bool is_head = call.side == Side::head;
    if (launch.is_brief()) {
      launch.rounds = {1, 1, is_head && (is_its_own || ++launches % 4 == 0) ? 2.0 : 1.0, 1, 1};
    } else if (is_head && is_its_own && launch.seconds > 0 && ++launches > 1) {
      // The survey happens to miss them.
      launch.slow_down("f::b", 1.2);
    }
  });
  CHECK_THAT(run.result("py/f::b", "time").change.value_or(-1), near(is_its_own ? 0.2 : 0, 1e-6));
}

TEST_CASE("cases that only the briefest launches are too brief for share longer ones") {
  const ScriptedRun run = gate_pytest([](const Call&, PytestLaunch& launch) {
    for (const char* const test : {"f::a", "f::b"})
      launch.slow_down(test, launch.seconds < 0.02 ? 2 : 1);
  });
  CHECK(brief_launches_of(run, {"f::a", "f::b"}) >= 2L * 16);
  CHECK_THAT(run.result("py/f::b", "time").sides.head.median, near(100e-6));
  CHECK_THAT(join(run.result("py/f::b", "time").notes, " "), !has("survey") && !has("all the"));
}

TEST_CASE("what a side gains from going second costs no pairs, and hides no loss") {
  const double factor = GENERATE(1.0, 1.1);
  bool leads = false;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::head) launch.slow_down("f::b", factor);
    if (!call.is_beside_another || !launch.is_brief()) return;
    leads = !leads;
    launch.slow_down("f::b", leads ? 1.15 : 1 / 1.15);
  });
  const Result& result = run.result("py/f::b", "time");
  CHECK(result.verdict == (factor > 1 ? Verdict::regressed : Verdict::ok));
  CHECK(result.sides.head.samples.size() <= 16);
}

TEST_CASE("a count is judged in long launches if brief ones give it another verdict") {
  const bool grows_when_brief = GENERATE(true, false);
  const ScriptedRun run = gate_pytest(
      [&](const Call& call, PytestLaunch& launch) {
        launch.bytes = call.side == Side::head && launch.is_brief() == grows_when_brief ? 200 : 100;
      },
      "[[policy.rule]]\nmetric = 'extra_info.bytes'\nbetter = 'lower'\naction = 'fail'");
  CHECK(run.result("py/f::b", "extra_info.bytes").verdict ==
        (grows_when_brief ? Verdict::ok : Verdict::regressed));
}

TEST_CASE("one disturbed survey sends no case down the ladder") {
  bool has_stalled = false;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::head && launch.seconds >= 0.1 && !std::exchange(has_stalled, true))
      launch.slow_down("f::b", 1.6);
  });
  CHECK(run.result("py/f::b", "time").verdict == Verdict::ok);
  CHECK_THAT(join(run.result("py/f::b", "time").notes, " "), !has("survey") && !has("all the"));
}

TEST_CASE("a disturbed survey is looked into within the first runs of a budget") {
  std::size_t brief_launches = 0;
  std::vector<std::size_t> before_long_ones;
  gate_pytest(
      [&](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::base || !launch.microseconds.contains("f::b")) return;
        if (launch.is_brief()) ++brief_launches;
        if (launch.seconds < 0.1) return;
        if (before_long_ones.empty()) launch.slow_down("f::b", 1.6);
        before_long_ones.push_back(brief_launches);
      },
      "", {.budget = 60});
  CHECK(before_long_ones.at(1) <= 5);
}

TEST_CASE("a few disturbed brief pairs send no case down the ladder") {
  int brief_launches = 0;
  int long_launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::base || !launch.microseconds.contains("f::b")) return;
    if (launch.is_brief() && ++brief_launches <= 3) launch.slow_down("f::b", 1.5);
    if (launch.seconds >= 0.1) ++long_launches;
  });
  CHECK(run.result("py/f::b", "time").verdict == Verdict::ok);
  CHECK_THAT(join(run.result("py/f::b", "time").notes, " "), !has("survey") && !has("all the"));
  CHECK(long_launches <= 3);
}

TEST_CASE("one undisturbed long pair outweighs a disturbed survey") {
  const Side disturbed = GENERATE(Side::base, Side::head);
  int long_launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.side == disturbed && launch.seconds >= 0.1 && ++long_launches == 1)
      launch.slow_down("f::b", 1.6);
  });
  CHECK(run.report.verdict == Outcome::pass);
  // A slow base can hide no loss, and needs no second look.
  CHECK(long_launches == (disturbed == Side::head ? 2 : 1));
}

TEST_CASE("a case with a lazy set-up does not lengthen another's check of the whole program") {
  TestNames names;
  for (int i = 10; i < 60; ++i) names.push_back(fmt::format("case{}", i));
  std::vector<double> long_whole_launches;  // Head's, each with its seconds for a case.
  const auto google = [&](const Call& call) -> Behaviour {
    const std::string& first = call.arguments.front();
    const std::string& last = call.arguments.back();
    if (last == "--benchmark_list_tests=true") return {0.001, 0, 1, 4e6, join(names, "\n")};
    if (first == "--benchmark_list_tests=true") return {0.001};
    const bool is_whole = !first.starts_with("--benchmark_filter");
    const std::string& time = call.arguments.at(is_whole ? 0 : 1);
    const double seconds = std::stod(time.substr(time.find('=') + 1));
    const bool is_a_glance = seconds < 1e-5;
    const bool is_noted = call.side == Side::head && is_whole && seconds > 0.05;
    if (is_noted) long_whole_launches.push_back(seconds);
    TestNames entries;
    for (const std::string& name : names) {
      const bool is_disturbed = name == "case10" && is_noted && long_whole_launches.size() == 1;
      const double nanoseconds = name == "case59" && is_a_glance ? 5e7 : is_disturbed ? 220 : 100;
      if (is_whole || contains(first, name))
        entries.push_back(fmt::format(R"({{"name": "{}", "iterations": {}, "real_time": {}}})",
                                      name, is_a_glance ? 1 : std::ceil(seconds * 1.4e7),
                                      nanoseconds));
    }
    publish_file(last.substr(last.find('=') + 1),
                 R"({"context": {}, "benchmarks": [)" + join(entries, ",") + "]}");
    return {0.02};
  };
  const ScriptedRun run = run_scripted(
      "[[benchmark]]\nname = 'm'\nharness = 'google-benchmark'\ncommand = ['bench']\n", google);
  CHECK(run.report.verdict == Outcome::pass);
  REQUIRE(long_whole_launches.size() > 1);
  CHECK(std::ranges::max(long_whole_launches) == long_whole_launches.front());
}

TEST_CASE("on a noisy machine, a lucky survey hides no cost that only long launches reach") {
  std::mt19937_64 random(GENERATE(range(1U, 41U)));
  std::lognormal_distribution<double> noise(0, 0.2);
  int long_launches = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (launch.is_brief()) {
      launch.slow_down("f::b", noise(random));
    } else if (call.side == Side::head && launch.seconds > 0 && ++long_launches > 1) {
      launch.slow_down("f::b", 1.4);
    }
  });
  CHECK(run.result("py/f::b", "time").verdict == Verdict::regressed);
}

TEST_CASE("long pairs that only noise asks for end with the time limit") {
  const auto long_launches_in = [](const std::string& time_limit) {
    std::mt19937_64 random(1);
    std::lognormal_distribution<double> noise(0, 0.2);
    int launches = 0;
    gate_pytest(
        [&](const Call& call, PytestLaunch& launch) {
          if (launch.is_brief()) launch.slow_down("f::b", noise(random));
          if (launch.seconds < 0.1) return;
          launch.behaviour.cpu_seconds = 40;
          launches += call.side == Side::head ? 1 : 0;
        },
        "[policy]\ntime_limit = '" + time_limit + "'");
    return launches;
  };
  CHECK(long_launches_in("10m") > 4);
  CHECK(long_launches_in("60s") <= 3);
}

TEST_CASE("a case with a prepare or a limit is not screened") {
  const auto nothing = [](const Call&, PytestLaunch&) {};
  CHECK(brief_launches_of(gate_pytest(nothing, "prepare = ['clean']"), {"f::a"}) >= 2L * 16);
  const ScriptedRun limited =
      gate_pytest(nothing, "[[policy.rule]]\nmatch = 'py/f::b'\nmax = '1s'");
  CHECK(brief_launches_of(limited, {"f::a", "g::c"}) == 2L * 16);
}

TEST_CASE("the screen never fails the gate at the end of a budget") {
  const double budget = GENERATE(0.3, 0.6, 0.9, 1.5);
  const ScriptedRun run = gate_pytest(
      [](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::head && launch.is_brief() && has_company(launch))
          launch.slow_down("f::b", 1.5);
      },
      "", {.budget = budget});
  CHECK(run.report.verdict != Outcome::fail);
}

TEST_CASE("a loss in the survey that the budget leaves unexplained is no pass") {
  const double budget = GENERATE(0.5, 0.7, 0.9, 1.2, 2.0);
  const ScriptedRun run = gate_pytest(
      [](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::head && !launch.is_brief()) launch.slow_down("f::b", 1.8);
      },
      "", {.budget = budget});
  CHECK(run.report.verdict != Outcome::pass);
}

TEST_CASE("a case with a prepare still runs in the company that it needs") {
  const ScriptedRun run = gate_pytest(
      [](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::head && has_company(launch)) launch.slow_down("f::b", 3);
      },
      "prepare = ['clean']");
  CHECK(run.result("py/f::b", "time").verdict == Verdict::regressed);
}

TEST_CASE("a case that only a glance fails on both sides is measured") {
  const ScriptedRun run = gate_pytest([](const Call&, PytestLaunch& launch) {
    if (launch.seconds == 0) launch.slow_down("f::b", -1);
  });
  CHECK(run.result("py/f::b", "time").verdict == Verdict::ok);
}

TEST_CASE("a case that cannot be asked for by its name is an error") {
  const ScriptedRun run =
      gate_pytest([](const Call&, PytestLaunch& launch) { launch.microseconds.erase("f::b"); }, "",
                  {.selection = {.excluded = {"py/g::c"}}});
  CHECK_THAT(run.result("py/f::b", "time").fault.value_or(Fault()).problem.fix,
             has("a fixed name"));
}

TEST_CASE("a case that fails without the others runs with them") {
  const bool is_told = GENERATE(true, false);
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::head) launch.slow_down("f::a", 2);
    if (has_company(launch) || !launch.microseconds.contains("f::b")) return;
    launch.slow_down("f::b", -1);
    if (!is_told) launch.behaviour.failure = "exited with status 3";
  });
  CHECK(run.result("py/f::b", "time").verdict == Verdict::ok);
  CHECK(run.result("py/g::c", "time").verdict == Verdict::ok);
}

TEST_CASE("one failure of head alone is an error, in whichever launch") {
  const int fatal = GENERATE(1, 2, 3, 4, 6);
  const bool crashes = GENERATE(true, false);
  int launches = 0;
  const ScriptedRun run = gate_pytest(
      [&](const Call& call, PytestLaunch& launch) {
        if (call.side == Side::base || ++launches != fatal) return;
        launch.slow_down("f::b", -1);
        if (crashes) launch.behaviour = {.failure = "was killed by SIGSEGV", .crashed = true};
      },
      "", {.measure_all = true});
  CAPTURE(fatal, crashes);
  CHECK(run.report.verdict == Outcome::error);
}

TEST_CASE("a case that crashes its program costs the others nothing") {
  const ScriptedRun run = gate_pytest([](const Call& call, PytestLaunch& launch) {
    if (call.side == Side::head && launch.microseconds.contains("f::b"))
      launch.behaviour = {.failure = "was killed by SIGSEGV", .crashed = true};
  });
  CHECK_THAT(run.result("py/f::b", "time").fault.value_or(Fault()).problem.cause,
             has("'py/f::b' was killed"));
  CHECK(run.result("py/f::a", "time").verdict == Verdict::ok);
  CHECK(run.result("py/g::c", "time").verdict == Verdict::ok);
}

TEST_CASE("a name that varies is paired by its place") {
  int process = 0;
  const ScriptedRun run = gate_pytest([&](const Call& call, PytestLaunch& launch) {
    const bool runs_all = std::ranges::count(call.arguments, "--perfgate-all") > 0;
    std::erase_if(launch.microseconds,
                  [](const auto& each) { return each.first.starts_with("f::b"); });
    if (runs_all)
      launch.microseconds[fmt::format("f::b[at {}]", ++process)] = call.side == Side::base ? 1 : 2;
  });
  CHECK(run.result("py/f::b[at *]", "time").verdict == Verdict::regressed);
  CHECK(run.report.results.size() == 3);
}

}  // namespace perfgate::testing
