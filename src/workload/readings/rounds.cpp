#include "workload/readings/rounds.hpp"

#include <algorithm>
#include <cmath>

#include "stats/descriptive.hpp"

namespace perfgate::workload {

void pair_up_rounds(formats::Results& base, formats::Results& head) {
  if (base.readings.size() != head.readings.size()) return;
  for (std::size_t i = 0; i < head.readings.size(); ++i) {
    std::vector<double>& before = base.readings[i].values;
    std::vector<double>& after = head.readings[i].values;
    if (base.readings[i].metric.name != head.readings[i].metric.name ||
        head.readings[i].metric.unit != "s" || before.size() != after.size() || after.size() < 2 ||
        std::min(std::ranges::min(before), std::ranges::min(after)) <= 0)
      continue;
    std::vector<double> changes(after.size());
    std::ranges::transform(before, after, changes.begin(),
                           [](double from, double to) { return std::log(to / from); });
    const double level = std::sqrt(stats::median(before) * stats::median(after));
    const double half_the_change = std::exp(stats::median(changes) / 2);
    before = {level / half_the_change};
    after = {level * half_the_change};
  }
}

}  // namespace perfgate::workload
