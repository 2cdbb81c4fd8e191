#include "support/scripted_pytest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "util/files.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

std::vector<std::string> values_of(const Call& call, const std::string& option) {
  std::vector<std::string> values;
  for (const std::string& argument : call.arguments) {
    if (argument.starts_with(option)) values.push_back(argument.substr(option.size()));
  }
  return values;
}

double seconds_in(const Call& call) {
  return std::stod(values_of(call, "--perfgate-seconds=").at(0));
}

}  // namespace

void PytestLaunch::slow_down(const std::string& test, double factor) {
  if (microseconds.contains(test)) microseconds[test] *= factor;
}

TestNames tests_in(const Call& call) {
  TestNames tests = values_of(call, "--perfgate-case=");
  for (std::string& test : tests) test.erase(0, test.rfind(',') + 1);
  return tests;
}

ScriptedRun gate_pytest(const PytestScript& script, const std::string& more_keys,
                        const schedule::Options& options) {
  return run_scripted(
      "[[benchmark]]\nname = 'py'\nharness = 'pytest-benchmark'\ncommand = ['pytest']\n" +
          more_keys,
      [&](const Call& call) -> Behaviour {
        const TestNames tests = tests_in(call);
        if (tests.empty())
          return {.prints = "perfgate case: f::a\nperfgate case: f::b\nperfgate case: g::c\n"};
        PytestLaunch launch{.seconds = seconds_in(call)};
        for (const std::string& test : tests) launch.microseconds[test] = test == "g::c" ? 8 : 100;
        launch.behaviour.turns = {4 * tests.size(), tests.size()};
        script(call, launch);
        if (launch.behaviour.failure) return launch.behaviour;

        TestNames entries;
        for (const auto& [test, time] : launch.microseconds) {
          if (time < 0) launch.behaviour.failure = "exited with status 1";
          const bool is_b = test == "f::b";
          std::vector<double> rounds = is_b ? launch.rounds : std::vector<double>{1};
          for (double& round : rounds) round *= time * 1e-6;
          entries.push_back(fmt::format(
              R"({{"fullname": "{}", "stats": {{"data": [{}]}}, "perfgate": {{{}}}{}}})", test,
              fmt::join(rounds, ","),
              time < 0 ? R"("failed": "a wrong answer")"
                       : fmt::format(R"("iterations": {})", launch.seconds > 0 ? 100 : 1),
              is_b && launch.bytes > 0
                  ? fmt::format(R"(, "extra_info": {{"bytes": {}}})", launch.bytes)
                  : ""));
        }
        publish_file(values_of(call, "--perfgate-output=").front(),
                     R"({"machine_info": {}, "benchmarks": [)" + join(entries, ",") + "]}");
        return launch.behaviour;
      },
      options);
}

std::ptrdiff_t brief_launches_of(const ScriptedRun& run, const TestNames& tests) {
  return std::ranges::count_if(run.calls, [&](const Call& call) {
    return tests_in(call) == tests && PytestLaunch{.seconds = seconds_in(call)}.is_brief();
  });
}

}  // namespace perfgate::testing
