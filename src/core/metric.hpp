#pragma once

#include <optional>
#include <string>

#include "core/names.hpp"

namespace perfgate {

enum class Direction { lower, higher };
constexpr auto spellings(Direction /*tag*/) {
  return spelled("lower", "higher");
}

struct Metric {
  std::string name;
  std::string unit;                 // A base unit, or the user's own word.
  std::optional<Direction> better;  // Empty where neither name nor unit tells.
  bool exact = false;               // Free of noise: one value a side is enough.
  bool timed_from_outside = false;  // Read by the launcher, not reported by the program.
};

// Fills in the direction and exactness that a name and a base unit imply.
Metric make_metric(std::string name, std::string unit,
                   std::optional<Direction> better = std::nullopt);

}  // namespace perfgate
