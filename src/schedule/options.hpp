#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "policy/selection.hpp"

namespace perfgate::schedule {

struct Options {
  policy::Selection selection;
  std::uint64_t seed = 0;
  std::optional<double> budget;  // Seconds of measuring, for the whole suite.
  std::string budget_fix = "raise --budget, or pick fewer benchmarks with --filter";
  bool sample_noise = false;        // Go on for a while, whether or not the verdict is known.
  bool measure_all = false;         // Those too that the change cannot have affected.
  std::optional<std::size_t> jobs;  // The most cores to measure on at once. Empty is automatic.
  double allowance = 1;             // Its part of the run's chance of a false alarm.
};

}  // namespace perfgate::schedule
