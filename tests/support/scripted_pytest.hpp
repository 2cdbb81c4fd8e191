// pytest with perfgate's plugin, on a scripted host. Its tests are f::a, f::b and g::c.
#pragma once

#include <map>

#include "support/scripted_gate.hpp"

namespace perfgate::testing {

using TestNames = std::vector<std::string>;

struct PytestLaunch {
  std::map<std::string, double> microseconds;  // By test. A negative one fails.
  double seconds = 0;                          // That the longest is asked to take.
  std::vector<double> rounds{1};               // Of f::b, as multiples of its time.
  double bytes = 0;                            // A figure of f::b, unless it is 0.
  Behaviour behaviour{.cpu_seconds = 0.1};

  [[nodiscard]] bool is_brief() const { return seconds > 0 && seconds < 0.1; }
  // Unless the launch does not run it.
  void slow_down(const std::string& test, double factor);
};

using PytestScript = std::function<void(const Call&, PytestLaunch&)>;

ScriptedRun gate_pytest(const PytestScript& script, const std::string& more_keys = "",
                        const schedule::Options& options = {});
TestNames tests_in(const Call& call);
// Of either side, those that ran just these tests briefly.
std::ptrdiff_t brief_launches_of(const ScriptedRun& run, const TestNames& tests);

}  // namespace perfgate::testing
