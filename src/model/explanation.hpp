#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/side.hpp"
#include "util/names.hpp"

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

// What the change edits: nothing in the file, other parts of it, or this line.
enum class Touch { none, file, line };
constexpr auto spellings(Touch /*tag*/) {
  return spelled("none", "file", "line");
}

// Where to look in head's source.
struct SourcePlace {
  std::string file;  // From the top of the repository.
  std::size_t line = 0;
  std::optional<Touch> touch;  // Empty where the sides are no commits.
};

struct RegionChange {
  std::string name;
  Sides<double> cost;             // Exclusive.
  std::optional<Side> only_on;    // The other side's cost is 0.
  std::optional<Side> folded_on;  // There it is in 'Other' if anywhere, and the cost is a bound.
  bool within_noise = false;
  std::vector<CounterChange> counters;
  std::string replaces;  // A region of base's that is gone. Its cost stands for this one's there.
  std::optional<SourcePlace> location;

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
  bool is_within_noise = false;  // The change of the total.
};

}  // namespace perfgate
