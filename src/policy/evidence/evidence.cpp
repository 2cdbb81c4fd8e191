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
  if (series_.sharp.head.empty()) return solo();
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

double Evidence::early_share() const {
  return early_look_share(rule_) / static_cast<double>(series_.schedules_tried);
}

double Evidence::last_share() const {
  if (series_.subject.origin != Origin::launches) return 1;
  return last_look_share(rule_) / static_cast<double>(series_.schedules_tried);
}

bool Evidence::has_an_interval() const {
  const auto values = compared();
  return series_.subject.origin == Origin::launches && rule_.is_sequential() &&
         !values.head.empty() && values.base.size() == values.head.size();
}

bool Evidence::is_settled_early() const {
  return is_early_look(rule_, launches()) && has_an_interval() &&
         is_clear(compared(), rule_, alphas(early_share()), series_.has_costly_pairs);
}

double Evidence::look_share() const {
  return series_.is_overtime || is_settled_early() ? early_share() : last_share();
}

double Evidence::last_alpha() const {
  return alphas(last_share()).of_a_change;
}

std::optional<Change> Evidence::unconfirmed_loss() const {
  const auto& [base, head] = series_.unconfirmed;
  if (head.empty()) return std::nullopt;
  const Finding finding = judge_by_interval({base, head}, rule_, fairly_sure);
  return finding.verdict == Verdict::regressed ? std::optional(finding.change) : std::nullopt;
}

std::optional<Change> Evidence::unrefuted_loss(const Finding& finding) const {
  const auto in_lockstep = unconfirmed_loss();
  const auto fraction = in_lockstep ? in_lockstep->fraction() : series_.change_as_built;
  if (!fraction) return std::nullopt;
  const Change earlier{finding.change.reference, *fraction * finding.change.reference};
  const Yardstick loss(earlier, rule_);
  const bool stands =
      loss.looks_worse() &&
      (finding.too_few || Yardstick(finding.change, rule_).at_worst() >= loss.estimate());
  return stands ? std::optional(earlier) : std::nullopt;
}

bool Evidence::is_vague() const {
  constexpr double thresholds = 4;
  const Finding finding = judge_by_interval(compared(), rule_, alphas(last_share()).of_a_pass);
  const Yardstick loss(finding.change, rule_);
  return finding.too_few || loss.matters(loss.at_worst() / thresholds);
}

Finding Evidence::finding(double look_share) const {
  if (is_exact() || rule_.method == Method::threshold) {
    const auto summary = [&](Side side) {
      return stats::summarise({solo(side).begin(), solo(side).end()}, {});
    };
    return judge_by_threshold({summary(Side::base), summary(Side::head)}, rule_);
  }
  if (rule_.method == Method::ci_overlap) return judge_by_overlap(compared(), rule_);
  return judge_by_intervals(compared(), rule_, alphas(look_share));
}

bool Evidence::looks_worse() const {
  const auto shows_a_loss = [&](Sides<stats::Values> values) {
    return !values.head.empty() &&
           Yardstick(judge_by_interval(values, rule_, last_alpha()).change, rule_).looks_worse();
  };
  return has_an_interval() && rule_.better && (shows_a_loss(compared()) || shows_a_loss(solo()));
}

bool Evidence::are_solo_runs_enough() const {
  const std::size_t runs = series_.values.head.size();
  return runs >= rule_.drop_first + rule_.max_runs ||
         (is_early_look(rule_, runs) &&
          is_clear(solo(), rule_, alphas(early_share()), series_.has_costly_pairs));
}

bool Evidence::is_suspect() const {
  if (!has_an_interval() || !rule_.better || is_exact() ||
      launches() >= rule_.drop_first + rule_.max_runs)
    return false;
  const Finding finding = judge_by_intervals(compared(), rule_, alphas(look_share()));
  const Yardstick loss(finding.change, rule_);
  // Between looks nothing is proven, and a dip just under the threshold lets nothing go.
  const bool is_between_looks = series_.is_overtime && !is_early_look(rule_, launches());
  if (!is_between_looks && finding.verdict != Verdict::inconclusive) return finding.may_be_luck;
  return loss.matters((is_between_looks ? 2 : 1) * loss.estimate()) || is_vague() ||
         unrefuted_loss(finding);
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
  Change change = judge_by_interval(values, rule_, last_alpha()).change;
  if (!Yardstick(change, rule_).looks_worse())
    change = judge_by_interval(values, rule_, 1 - rule_.confidence).change;
  if (!change.interval) return next_look_runs;
  // An interval narrows with the square root of the runs.
  const Yardstick loss(change, rule_);
  const double margin = (loss.at_worst() - loss.at_best()) / 2;
  double room = std::abs(loss.limit() - loss.estimate());
  // An interval that is only fairly sure is about half as wide.
  if (loss.looks_worse())
    room = at_last_look ? loss.estimate() : std::min(loss.estimate(), 2 * room);
  if (margin <= room) return next_look_runs;
  return std::max(next_look_runs,
                  static_cast<double>(values.head.size()) * std::pow(margin / room, 2));
}

}  // namespace perfgate::policy
