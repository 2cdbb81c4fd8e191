#include "model/profile.hpp"

#include <algorithm>

namespace perfgate {

const Region& Profile::main_region(std::size_t counter) const {
  return *std::max_element(regions.begin(), regions.end(), [&](const Region& a, const Region& b) {
    return a.costs[counter].inclusive < b.costs[counter].inclusive;
  });
}

void Profile::scale(double factor) {
  for (Counter& counter : counters) counter.total *= factor;
  for (StackFrame& frame : stacks) frame.inclusive *= factor;
  for (Region& region : regions) {
    for (Cost& cost : region.costs) cost = {cost.exclusive * factor, cost.inclusive * factor};
    region.calls *= factor;
    for (auto& [line, cost] : region.lines) cost *= factor;
    region.on_busiest_rank *= factor;
    region.on_mean_rank *= factor;
  }
}

}  // namespace perfgate
