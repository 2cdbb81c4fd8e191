#pragma once

#include <optional>

#include "model/report.hpp"
#include "policy/rule.hpp"
#include "stats/descriptive.hpp"

namespace perfgate::policy {

// How head differs from base, in the metric's unit: head less base.
struct Change {
  double reference = 0;  // The size of base. Where it is 0, the change has no fraction.
  double amount = 0;
  std::optional<Interval> interval;

  [[nodiscard]] std::optional<double> fraction() const;
  [[nodiscard]] std::optional<Interval> fraction_interval() const;
};

// The typical run's change: a trimmed mean of log ratios, or of differences where some value is
// not positive. It has no interval with fewer than three values a side.
Change typical_change(Sides<stats::Values> values, bool paired, double alpha);

// The change in the mean, which rare slow runs count for in full. Empty unless it shows a loss that
// `typical` hides, from runs that are too many to be a stray one and that base does not match.
std::optional<Change> hidden_average_loss(Sides<stats::Values> values, const Change& typical,
                                          const Rule& rule, double alpha);

// The change between two figures.
Change plain_change(double base, double head);

// A change as the rule sees it: positive is worse.
class Yardstick {
 public:
  Yardstick(const Change& change, const Rule& rule);

  [[nodiscard]] double estimate() const { return estimate_; }
  // The ends of the interval; the estimate itself where there is none.
  [[nodiscard]] double at_best() const { return at_best_; }
  [[nodiscard]] double at_worst() const { return at_worst_; }

  // Whether a loss is past the threshold, and not under min_change.
  [[nodiscard]] bool matters(double loss) const { return exceeds(loss, threshold_); }
  [[nodiscard]] bool looks_worse() const { return matters(estimate_); }
  // The same for any other fraction of base.
  [[nodiscard]] bool exceeds(double loss, double fraction) const;
  // The loss at which `matters` turns true.
  [[nodiscard]] double limit() const;

 private:
  double reference_;
  double threshold_;
  double min_change_;
  double estimate_;
  double at_best_;
  double at_worst_;
};

}  // namespace perfgate::policy
