#include "model/metric.hpp"

#include <set>
#include <string_view>
#include <utility>

namespace perfgate {
namespace {

std::optional<Direction> implied_direction(std::string_view name, std::string_view unit) {
  if (unit == "s" || unit == "B") return Direction::lower;
  if (unit == "1/s" || unit == "B/s") return Direction::higher;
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

}  // namespace perfgate
