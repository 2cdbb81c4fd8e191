#pragma once

#include "model/report.hpp"
#include "policy/policy.hpp"
#include "schedule/options.hpp"
#include "support/scripted_host.hpp"

namespace perfgate::testing {

// One launch, as a script sees it.
struct Call {
  Side side;
  std::string program;  // The command's first word.
  std::vector<std::string> arguments;
  std::size_t number;  // Of this program on this side, from 0.
  bool is_beside_another;
  bool is_beside_another_pair;
  int core;

  // For a program that does `base` seconds of work, or on head `head`.
  [[nodiscard]] Behaviour working(double base, double head) const {
    return {side == Side::base ? base : head};
  }

  // A factor on its time. Solo runs wobble by `noise` in a cycle of five, and two that share a core
  // do not.
  [[nodiscard]] double wobble(double noise) const;
};

struct ScriptedRun {
  Measurements measurements;
  policy::Policy policy;
  Report report;
  std::vector<Call> calls;
  std::string log;     // Its steps of progress.
  double seconds = 0;  // By the host's clock.

  // The programs' first letters, one for each unbroken run of launches.
  [[nodiscard]] std::string turns() const;

  // Each fails the test if there is none.
  [[nodiscard]] const Result& result(const std::string& benchmark, const std::string& metric) const;
  [[nodiscard]] const Series& series(const std::string& benchmark, const std::string& metric) const;
};

// Takes a perfgate.toml through the real workloads, scheduler and judge, on a scripted host. Its
// commands must be lists, and the trees hold nothing.
ScriptedRun run_scripted(const std::string& config,
                         const std::function<Behaviour(const Call&)>& script,
                         const schedule::Options& options = {}, bool has_base = true);

// A [[benchmark]] that runs the program `name`: timed, or printing a `score` in seconds.
std::string timed_program(const std::string& name, const std::string& more_keys = "");
std::string scoring_program(const std::string& name);

}  // namespace perfgate::testing
