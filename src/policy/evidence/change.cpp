#include "policy/evidence/change.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/intervals.hpp"

namespace perfgate::policy {
namespace {

// So that 100 to 105 is not "more than 5%" by a rounding error.
constexpr double rounding = 1e-9;

bool all_positive(stats::Values values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return value > 0; });
}

}  // namespace

std::optional<double> Change::fraction() const {
  if (reference > 0) return amount / reference;
  return amount == 0 ? std::optional(0.0) : std::nullopt;
}

std::optional<Interval> Change::fraction_interval() const {
  if (!interval || reference == 0) return std::nullopt;
  return Interval{interval->low / reference, interval->high / reference};
}

Change plain_change(double base, double head) {
  return {.reference = std::abs(base), .amount = head - base};
}

Change typical_change(Sides<stats::Values> values, bool paired, double alpha) {
  const double base = stats::median(values.base);
  if (std::min(values.base.size(), values.head.size()) < fewest_for_an_interval) {
    return plain_change(base, stats::median(values.head));
  }

  const bool ratios = all_positive(values.base) && all_positive(values.head);
  Sides<std::vector<double>> scaled;
  for (const Side side : both_sides) {
    for (const double value : values[side])
      scaled[side].push_back(ratios ? std::log(value) : value);
  }
  if (paired) {
    for (std::size_t i = 0; i < scaled.head.size(); ++i) scaled.head[i] -= scaled.base[i];
  }
  const stats::Estimate estimate = paired ? stats::trimmed_mean(scaled.head)
                                          : stats::trimmed_difference(scaled.base, scaled.head);
  const Interval interval = estimate.interval(alpha);
  const auto amount = [&](double value) { return ratios ? base * std::expm1(value) : value; };
  return {.reference = std::abs(base),
          .amount = amount(estimate.centre),
          .interval = Interval{amount(interval.low), amount(interval.high)}};
}

std::optional<Change> hidden_average_loss(Sides<stats::Values> values, const Change& typical,
                                          const Rule& rule, double alpha) {
  Change average = plain_change(stats::mean(values.base), stats::mean(values.head));
  const Yardstick loss(average, rule);
  const double scale = typical.reference > 0 ? average.reference / typical.reference : 1;
  const double hidden = loss.estimate() - scale * Yardstick(typical, rule).estimate();
  if (!loss.looks_worse() || !loss.exceeds(hidden, std::max(rule.threshold / 2, 0.01)))
    return std::nullopt;

  std::vector<double> differences;
  for (std::size_t i = 0; rule.method == Method::paired && i < values.head.size(); ++i)
    differences.push_back(values.head[i] - values.base[i]);
  const stats::Estimate estimate =
      differences.empty()
          ? stats::difference(stats::plain_mean(values.base), stats::plain_mean(values.head))
          : stats::plain_mean(differences);
  average.interval = estimate.interval(alpha);
  // Spikes in k of n runs, of any height, put the mean about sqrt(k) errors from 0. Base's cancel.
  constexpr double runs_per_spike = 25;
  const double spikes = std::pow(loss.estimate() / estimate.standard_error, 2);
  const bool are_common = spikes * runs_per_spike >= static_cast<double>(values.head.size());
  if (!are_common && Yardstick(average, rule).at_best() <= 0) return std::nullopt;
  return average;
}

Yardstick::Yardstick(const Change& change, const Rule& rule)
    : reference_(change.reference),
      threshold_(rule.threshold),
      min_change_(rule.min_change.value_or(0)) {
  const Interval ends = change.interval.value_or(Interval{change.amount, change.amount});
  const bool lower = rule.better != Direction::higher;
  estimate_ = lower ? change.amount : -change.amount;
  at_best_ = lower ? ends.low : -ends.high;
  at_worst_ = lower ? ends.high : -ends.low;
}

double Yardstick::limit() const {
  return std::max(threshold_ * reference_, min_change_);
}

bool Yardstick::exceeds(double loss, double fraction) const {
  return loss > fraction * reference_ * (1 + rounding) && loss >= min_change_ * (1 - rounding);
}

}  // namespace perfgate::policy
