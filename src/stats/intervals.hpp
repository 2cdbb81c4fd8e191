#pragma once

#include <cstddef>

#include "stats/descriptive.hpp"

// Intervals are two-sided, and miss with chance `alpha`. Each needs two values or more.
namespace perfgate::stats {

// An estimate whose error follows Student's t.
struct Estimate {
  double centre = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;

  [[nodiscard]] Interval interval(double alpha) const;
};

// How many of `count` values are trimmed from each end: a fifth, but always keeping eight, as
// fewer degrees of freedom cost more than an outlier does.
std::size_t trimmed_count(std::size_t count);

// The trimmed mean, with Tukey and McLaughlin's standard error from the winsorized variance.
Estimate trimmed_mean(Values values);

Estimate plain_mean(Values values);

// Head less base, for independent samples: Welch's test, or for trimmed means Yuen's form of it.
Estimate difference(const Estimate& from, const Estimate& to);

inline Estimate trimmed_difference(Values base, Values head) {
  return difference(trimmed_mean(base), trimmed_mean(head));
}

// mean ± t·s/√n.
Interval mean_interval_t(Values values, double alpha);
// mean ± z·σ/√n, with the population σ.
Interval mean_interval_normal(Values values, double alpha);

}  // namespace perfgate::stats
