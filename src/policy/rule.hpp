#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "model/report.hpp"

namespace perfgate::policy {

enum class Method { automatic, paired, unpaired, ci_overlap, threshold };
constexpr auto spellings(Method /*tag*/) {
  return spelled("auto", "paired", "unpaired", "ci-overlap", "threshold");
}

enum class IntervalKind { t, normal };
constexpr auto spellings(IntervalKind /*tag*/) {
  return spelled("t", "normal");
}

enum class Schedule { automatic, interleaved, lockstep };
constexpr auto spellings(Schedule /*tag*/) {
  return spelled("auto", "interleaved", "lockstep");
}

enum class LayoutRule { confirm, always, as_built };
constexpr auto spellings(LayoutRule /*tag*/) {
  return spelled("confirm", "always", "as-built");
}

enum class Severity { warn, fail };
constexpr auto spellings(Severity /*tag*/) {
  return spelled("warn", "fail");
}

// Every policy key, settled for one metric of one benchmark. Fractions are fractions, and amounts
// are in the metric's base unit. The defaults are in policies/default.toml.
struct Rule {
  Method method{};
  double threshold = 0;
  std::optional<double> anchor_threshold;
  std::optional<double> min_change;
  std::optional<double> max;
  std::optional<double> min;
  std::size_t drop_first = 0;
  bool finds_warm_up = false;  // Then drop_first is only the least that is dropped.
  double confidence = 0;
  Statistic statistic{};
  IntervalKind interval{};
  std::size_t min_runs = 0;
  std::size_t max_runs = 0;
  std::optional<std::size_t> runs;
  double time_limit = 0;
  double overtime = 1;  // A suspect may take this many times the time limit.
  Schedule schedule{};
  LayoutRule layout{};
  std::optional<Direction> better;
  bool exact = false;
  Action action{};
  std::optional<double> gross;
  Severity on_inconclusive{};
  Severity on_removed{};
  Severity on_base_error{};
  Severity on_warning{};
  bool accept_trailers = true;

  // Whether the method puts an interval on the change itself, and so can stop early.
  [[nodiscard]] bool is_sequential() const {
    return method == Method::paired || method == Method::unpaired;
  }
};

}  // namespace perfgate::policy
