#pragma once

#include <algorithm>

#include "schedule/member.hpp"

namespace perfgate::schedule {

// What a suite needs, from the benchmarks that have had their first runs.
class Forecast {
 public:
  explicit Forecast(std::size_t benchmarks) : benchmarks_(benchmarks) {}

  // Those runs took `seconds`, with its `setup`.
  void add(const Member& member, double seconds);

  // A benchmark that is still to come could have its first runs in `seconds`.
  void foresee(double seconds) { quickest_ = std::min(quickest_, seconds); }

  // Whether the rest would not get their first runs, even if each were as quick as the quickest.
  [[nodiscard]] bool is_short_with(double seconds_left) const;

  // For all the benchmarks that the budget left without enough runs to judge.
  [[nodiscard]] Fault shortage(const Options& options, std::size_t starved) const;

 private:
  std::size_t benchmarks_;
  std::size_t started_ = 0;
  double quickest_ = 0;
  double for_verdicts_ = 0;
};

}  // namespace perfgate::schedule
