#include "model/metric.hpp"

#include <re2/re2.h>

#include <set>
#include <string_view>
#include <utility>

#include "util/text.hpp"

namespace perfgate {
namespace {

// For "errors", "error_rate", "errors/s" or "errors_per_second", at the end of a name.
std::string rate_of(const std::string& singulars, const std::string& plurals) {
  return "(^|_)((" + plurals + ")(_|$)|(" + singulars + ")_(rate|per|s$|sec))";
}

// A rate is a throughput unless it counts a cost. Fewer failures are better. Overheads grow with
// the throughput too, so they have no direction.
std::optional<Direction> direction_of_rate(std::string words) {
  static const RE2 hump("([a-z])([A-Z])");
  static const RE2 gap("[^a-z0-9]+");
  static const RE2 work("(^|_)(throughput|bandwidth|speed|ops|qps)(_|$)");
  static const RE2 failures(rate_of(
      "err|error|fail|failure|timeout|drop|retry|abort|conflict|exception|reject|loss|panic|"
      "reconnect|restart",
      "errs|errors|fails|failures|failed|timeouts|drops|dropped|retries|retransmits|aborts|aborted|"
      "conflicts|exceptions|rejects|rejections|rejected|lost|deadlocks|rollbacks|[45]xx|"
      "panics|crashes|reconnects|restarts"));
  static const RE2 overheads(
      rate_of(
          "gc|alloc|allocation|malloc|garbage|fault|miss|switch|eviction|stall|pause|syscall",
          "gcs|collections|allocs|allocations|allocated|mallocs|faults|pagefaults|misses|switches|"
          "evictions|stalls|pauses|wakeups|interrupts") +
      "|^(gc|alloc|cpu)(_|$)|(^|_)(syscalls|cs|csw|ctx|[mk]?j|joules|[num]?s(ec)?)_(s|sec|per)(_|$"
      ")");
  RE2::GlobalReplace(&words, hump, "\\1_\\2");
  words = lower_case(words);
  RE2::GlobalReplace(&words, gap, "_");
  if (RE2::PartialMatch(words, work)) return Direction::higher;
  if (RE2::PartialMatch(words, failures)) return Direction::lower;
  return RE2::PartialMatch(words, overheads) ? std::nullopt : std::optional(Direction::higher);
}

std::optional<Direction> implied_direction(const std::string& name, std::string_view unit) {
  if (unit == "s" || unit == "B") return Direction::lower;
  if (unit == "1/s" || unit == "B/s") return direction_of_rate(name);
  static const std::set<std::string_view> costs{"wall_time",    "cpu_time",    "peak_rss",
                                                "file_size",    "latency",     "cycles",
                                                "instructions", "allocations", "allocs"};
  if (costs.contains(name) || costs.contains(unit)) return Direction::lower;
  if (name == "throughput") return Direction::higher;
  return std::nullopt;
}

}  // namespace

Metric make_metric(std::string name, std::string unit, std::optional<Direction> better) {
  if (!better) better = implied_direction(name, unit);
  const bool exact = name == "file_size" || name == "instructions";
  return {.name = std::move(name), .unit = std::move(unit), .better = better, .exact = exact};
}

Metric make_metric(std::string name, const Quantity& unit, std::optional<Direction> better) {
  Metric metric = make_metric(std::move(name), unit.unit, better);
  if (!better && metric.better == Direction::higher && !unit.counted.empty())
    metric.better = direction_of_rate(unit.counted + "/s");
  return metric;
}

}  // namespace perfgate
