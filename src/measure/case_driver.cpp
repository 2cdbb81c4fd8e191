#include "measure/case_driver.hpp"

#include <algorithm>

namespace perfgate::measure {
namespace {

constexpr double longest_own_choice = 0.5;

}  // namespace

void CaseDriver::aim(const config::Benchmark& benchmark, Sides<Runner>& runners,
                     Length length) const {
  const Harness* const harness = program->harness;
  for (const Side side : both_sides) {
    if (names[side].empty()) continue;
    const auto claim = [harness, own = names[side], head = names.head](Identity& result) {
      return harness->claim(result, own, head);
    };
    runners[side].narrow(
        {harness->arguments(names[side], length, program->listings[side], benchmark.command),
         harness->format, claim});
  }
}

std::string CaseDriver::calibrate(const config::Benchmark& benchmark,
                                  Sides<Runner>& runners) const {
  const double usual = program->harness->sample_seconds;
  Length length{benchmark.min_sample_time.value_or(usual)};
  aim(benchmark, runners, length);
  if (usual == 0) return "";

  // The slower side sets the count, so that no regression can make a launch endless.
  std::optional<double> iterations;
  double launch_seconds = longest_own_choice;
  bool can_fix = true;
  for (const Side side : both_sides) {
    if (names[side].empty()) continue;
    const Run run = runners[side].run(false);
    can_fix = can_fix && program->listings[side].can_fix_iterations;
    if (run.fault || run.figures.results.iterations < 1) continue;
    iterations = std::min(run.figures.results.iterations, iterations.value_or(1e15));
    launch_seconds = std::min(launch_seconds, run.usage.wall_seconds);
  }
  if (!iterations) return "";
  // A program that is slow to start may as well measure for a part of that time.
  const double stretch = benchmark.min_sample_time ? 1 : std::max(1.0, launch_seconds / 4 / usual);
  length.seconds *= stretch;
  if (can_fix) length.iterations = static_cast<std::uint64_t>(*iterations * stretch);
  aim(benchmark, runners, length);
  return can_fix ? "Each benchmark ran alone, with the same number of iterations on both sides."
                 : "Each benchmark ran alone. This version of the harness cannot be given a number "
                   "of iterations, and chose its own.";
}

}  // namespace perfgate::measure
