#pragma once

#include <optional>
#include <string>

#include "util/names.hpp"
#include "util/units.hpp"

namespace perfgate {

enum class Direction { lower, higher };
constexpr auto spellings(Direction /*tag*/) {
  return spelled("lower", "higher");
}

enum class Action { fail, warn, ignore };
constexpr auto spellings(Action /*tag*/) {
  return spelled("fail", "warn", "ignore");
}

// What a metric's source suggests, where the policy does not say.
struct UsualRule {
  Action action = Action::fail;
  std::string reason;  // For ignoring it.
  std::size_t drop_first = 0;
  std::optional<double> min_change;
  bool is_detail = false;  // A part of another figure. While it is ignored, it widens no interval.
};

// Who takes a metric's figures: the program, or the launcher from outside.
enum class Gauge { reported, wall_time, cpu_time, peak_memory, tree_memory };
constexpr auto spellings(Gauge /*tag*/) {
  return spelled("reported", "wall_time", "cpu_time", "peak_memory", "tree_memory");
}

struct Metric {
  std::string name;
  std::string unit;                 // A base unit, or the user's own word.
  std::optional<Direction> better;  // Empty where neither name nor unit tells.
  bool exact = false;               // Free of noise: one value a side is enough.
  UsualRule usual;
  Gauge gauge = Gauge::reported;
  std::string widens;  // Another metric, whose rules hold for this one too, but for its limits.
  std::string declared_unit;  // As the user wrote it, to show figures in.
};

// The memory of all of a launch's processes together. Only a launch that has several gives it.
inline const Metric tree_memory{.name = "peak_tree_rss",
                                .unit = "B",
                                .better = Direction::lower,
                                .gauge = Gauge::tree_memory,
                                .widens = "peak_rss"};

// Fills in the direction and exactness that a name and a base unit imply.
Metric make_metric(std::string name, std::string unit,
                   std::optional<Direction> better = std::nullopt);
// The same, going also by what a rate counts.
Metric make_metric(std::string name, const Quantity& unit,
                   std::optional<Direction> better = std::nullopt);

}  // namespace perfgate
