#include "policy/evidence/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "policy/evidence/looks.hpp"

namespace perfgate::policy {

Evidence::Evidence(const Series& series, const Rule& rule, double share)
    : series_(series), rule_(rule), share_(share) {
  if (!rule.finds_warm_up) return;
  // Both sides drop as many, which keeps the pairs together.
  for (const Side side : both_sides) {
    const stats::WarmUp found = stats::find_warm_up(series.values[side]);
    rule_.drop_first = std::max(rule_.drop_first, found.length);
    warm_up_ = {rule_.drop_first, warm_up_.unfinished || found.unfinished,
                warm_up_.never_settles || found.never_settles};
  }
}

stats::Values Evidence::solo(Side side) const {
  stats::Values values = series_.values[side];
  const Origin origin = series_.subject.origin;
  if (rule_.exact && values.size() == 1 && origin == Origin::files) return values;
  values = values.subspan(std::min(rule_.drop_first, values.size()));
  // Another metric of the same benchmark may have needed more launches than this one allows.
  const bool capped = origin == Origin::launches && values.size() > rule_.max_runs;
  return capped ? values.first(rule_.max_runs) : values;
}

Sides<stats::Values> Evidence::compared() const {
  if (series_.sharp.head.empty()) return {solo(Side::base), solo(Side::head)};
  return {series_.sharp.base, series_.sharp.head};
}

std::size_t Evidence::launches() const {
  const std::size_t sharp = series_.sharp.head.size();
  return sharp == 0 ? series_.values.head.size() : rule_.drop_first + sharp;
}

bool Evidence::is_exact() const {
  const auto constant = [](stats::Values side) {
    return std::all_of(side.begin(), side.end(), [&](double value) { return value == side[0]; });
  };
  return rule_.exact && constant(solo(Side::base)) && constant(solo(Side::head));
}

bool Evidence::is_settled_early() const {
  const auto values = compared();
  return series_.subject.origin == Origin::launches && is_early_look(rule_, launches()) &&
         !values.head.empty() && values.base.size() == values.head.size() &&
         is_clear(values, rule_, alpha(early_look_share(rule_)));
}

double Evidence::last_alpha() const {
  return alpha(series_.subject.origin == Origin::launches ? last_look_share(rule_) : 1);
}

bool Evidence::straddles_a_limit() const {
  const stats::Values head = solo(Side::head);
  if (head.empty() || (!rule_.max && !rule_.min)) return false;
  const auto [lowest, highest] = std::minmax_element(head.begin(), head.end());
  return (rule_.max && *lowest <= *rule_.max && *highest > *rule_.max) ||
         (rule_.min && *lowest < *rule_.min && *highest >= *rule_.min);
}

bool Evidence::lacks_runs() const {
  return series_.values.head.size() < rule_.drop_first + rule_.min_runs;
}

bool Evidence::is_undecided() const {
  // Where base has failed or lacks the metric, head runs on alone, and nothing can be decided.
  if (launches() >= rule_.drop_first + rule_.max_runs ||
      series_.values.base.size() != series_.values.head.size()) {
    return false;
  }
  const bool settled = !rule_.better || is_exact() || is_settled_early();
  return !settled || straddles_a_limit() || warm_up_.unfinished;
}

double Evidence::runs_to_settle(bool at_last_look) const {
  const auto values = compared();
  const auto next_look_runs = static_cast<double>(
      series_.subject.origin == Origin::launches ? next_look(rule_, launches()) - rule_.drop_first
                                                 : 0);
  const bool paired = rule_.method == Method::paired;
  if (!rule_.is_sequential() || values.base.empty() || values.head.empty() ||
      (paired && values.base.size() != values.head.size())) {
    return next_look_runs;
  }
  const Change change = typical_change(values, paired, last_alpha());
  if (!change.interval) return next_look_runs;
  // An interval narrows with the square root of the runs.
  const Yardstick loss(change, rule_);
  const double margin = (loss.at_worst() - loss.at_best()) / 2;
  const double room = at_last_look && loss.matters(loss.estimate())
                          ? loss.estimate()
                          : std::abs(loss.limit() - loss.estimate());
  if (margin <= room) return next_look_runs;
  return std::max(next_look_runs,
                  static_cast<double>(values.head.size()) * std::pow(margin / room, 2));
}

}  // namespace perfgate::policy
