#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>

#include "model/side.hpp"

namespace perfgate::schedule {

// Which side goes first in each pair of launches. Counted pairs come in twos, one led by each
// side, in random order: the machine's drift and any gain from going second then cancel, and no
// periodic disturbance can keep hitting the same side.
class PairOrder {
 public:
  // One seed gives each benchmark its own order, whichever others run.
  PairOrder(std::uint64_t seed, std::string_view benchmark);

  // `warm_up` is the number of leading pairs that are not counted.
  std::array<Side, 2> next(std::size_t warm_up);

  // A number below `count`, for whatever else is accidental about a pair.
  std::size_t draw(std::size_t count) { return random_() % count; }

 private:
  std::mt19937_64 random_;
  std::size_t pairs_ = 0;
  Side last_leader_ = Side::base;
};

}  // namespace perfgate::schedule
