#include "schedule/pairs/lead.hpp"

#include <algorithm>
#include <cmath>

#include "schedule/audits/audit.hpp"

namespace perfgate::schedule {

double LeadEffects::effect_in(const Series& series) const {
  // To take out what is only chance would make the intervals too narrow.
  constexpr double sure = 0.002;
  const auto& [base, head] = series.values;
  if (series.subject.metric.unit != "s" || pairs_.empty() ||
      std::min(base.size(), head.size()) <= pairs_.back().first)
    return 0;
  Sides<std::vector<double>> by_leader;
  for (const auto& [place, leader] : pairs_)
    by_leader[leader].push_back(log_ratio(head[place], base[place]));
  if (std::min(by_leader.base.size(), by_leader.head.size()) < fewest_to_compare) return 0;
  const stats::Estimate gap = stats::trimmed_difference(by_leader.head, by_leader.base);
  return is_not_zero(gap, sure) ? gap.centre / 2 : 0;
}

void LeadEffects::shift(Series& series, double effect) const {
  if (effect == 0) return;
  for (const auto& [place, leader] : pairs_) {
    series.values[leader][place] *= std::exp(-effect / 2);
    series.values[other(leader)][place] *= std::exp(effect / 2);
  }
}

void LeadEffects::restore(std::vector<Series>& all) {
  for (std::size_t i = 0; i < effects_.size(); ++i) shift(all[i], effects_[i]);
  effects_.clear();
}

void LeadEffects::remove(std::vector<Series>& all) {
  for (Series& series : all) shift(series, -effects_.emplace_back(effect_in(series)));
}

}  // namespace perfgate::schedule
