#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/side.hpp"

// What moved between two profiles.
namespace perfgate {

// Head over base, less one. Empty where base is not positive.
inline std::optional<double> change_between(const Sides<double>& values) {
  return values.base > 0 ? std::optional(values.head / values.base - 1) : std::nullopt;
}

struct CounterChange {
  std::string name;
  std::string unit;
  Sides<double> values;
};

struct RegionChange {
  std::string name;
  Sides<double> cost;             // Exclusive.
  std::optional<Side> only_on;    // The other side's cost is 0.
  std::optional<Side> folded_on;  // There it is in 'Other' if anywhere, and the cost is a bound.
  bool within_noise = false;
  std::vector<CounterChange> counters;

  [[nodiscard]] double delta() const { return cost.head - cost.base; }
};

// A box of the flame graph. In a list of them, each is followed by those that it calls.
struct FlameFrame {
  std::string name;
  std::size_t depth = 0;
  Sides<double> cost;  // Inclusive.
};

struct Explanation {
  std::string source;  // The format, or the profiler.
  std::string metric;
  std::string unit;
  Sides<double> total;
  Sides<std::string> main_region;
  std::vector<RegionChange> slower;
  std::vector<RegionChange> faster;
  Sides<std::vector<std::string>> only;  // Regions that the other side lacks, largest first.
  std::vector<FlameFrame> flame;
  std::vector<std::string> notes;
  std::string suggestion;
};

}  // namespace perfgate
