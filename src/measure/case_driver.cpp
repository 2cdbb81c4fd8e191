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

bool CaseDriver::can_fix_iterations() const {
  return std::all_of(both_sides.begin(), both_sides.end(), [&](Side side) {
    return names[side].empty() || program->listings[side].can_fix_iterations;
  });
}

std::string CaseDriver::calibrate(const config::Benchmark& benchmark,
                                  Sides<Runner>& runners) const {
  const double usual = program->harness->sample_seconds;
  // A program that is slow to start may as well measure for as long.
  Length length{benchmark.min_sample_time.value_or(
      std::clamp(program->startup_seconds, usual, longest_own_choice))};
  aim(benchmark, runners, length);
  if (usual == 0) return "";

  if (!can_fix_iterations()) {
    return "Each benchmark ran alone. This version of the harness cannot be given a number of "
           "iterations, and chose its own.";
  }
  // The slower side sets the count, so that no regression can make a launch endless.
  std::optional<double> iterations;

  for (const Side side : both_sides) {
    if (names[side].empty()) continue;
    const Run run = runners[side].run(false);
    if (run.fault || run.figures.results.iterations < 1) continue;
    iterations = std::min(run.figures.results.iterations, iterations.value_or(1e15));
  }
  if (!iterations) return "";
  length.iterations = static_cast<std::uint64_t>(*iterations);
  aim(benchmark, runners, length);
  return "Each benchmark ran alone, with the same number of iterations on both sides.";
}

}  // namespace perfgate::measure
