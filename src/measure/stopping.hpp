#pragma once

#include <cstddef>
#include <vector>

#include "core/series.hpp"
#include "policy/rule.hpp"

namespace perfgate::measure {

struct RuledSeries {
  const Series* series;
  const policy::Rule* rule;
};

// How far a benchmark has got.
struct Spent {
  std::size_t pairs = 0;
  double seconds = 0;
};

// Whether a benchmark with these series should run another pair. Each gets the runs that its rule
// demands. Beyond those, only the series with the strictest action keep the benchmark going.
bool wants_another_pair(const std::vector<RuledSeries>& all, Spent spent, std::size_t family);

// About how long it will go on. It must have run a pair.
double seconds_to_go(const std::vector<RuledSeries>& all, Spent spent, std::size_t family);

}  // namespace perfgate::measure
