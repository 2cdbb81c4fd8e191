#pragma once

#include <cstddef>

#include "stats/descriptive.hpp"

namespace perfgate::stats {

struct WarmUp {
  std::size_t length = 0;      // At most half of the values.
  bool unfinished = false;     // Too few steady values follow it; more might show its end.
  bool never_settles = false;  // It has not ended by half-way, or what follows has a clear trend.
};

// Warm-up ends at the first three values in a row that are, in the median, as near the level of
// the series' second half as noise allows, the first of them included.
WarmUp find_warm_up(Values values);

}  // namespace perfgate::stats
