#pragma once

#include <cstddef>
#include <optional>

#include "model/side.hpp"
#include "stats/descriptive.hpp"

namespace perfgate::stats {

struct HeavyTail {
  Side side = Side::head;
  Sides<std::size_t> outliers;
};

// The side, if any, with clearly more runs far on the worse side of its own median. Far is
// beyond both five robust standard deviations and the fraction `at_least` of that median.
std::optional<HeavyTail> heavier_tail(Sides<Values> values, Direction better, double at_least);

}  // namespace perfgate::stats
