#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/evidence/change.hpp"

// How each method turns counted values, at least one a side, into a verdict.
namespace perfgate::policy {

// The two-sided alpha for what is no question of a false alarm.
inline constexpr double fairly_sure = 0.05;

struct Finding {
  Verdict verdict = Verdict::inconclusive;
  Change change;
  Statistic statistic = Statistic::median;
  Sides<std::optional<Interval>> side_intervals;
  bool too_few = false;
  // It is `regressed` on so few pairs that their agreeing proves too little.
  bool may_be_luck = false;
  std::vector<std::string> notes;
};

// The chances that one look's intervals may miss. Any series of a suite could raise a false alarm,
// so they share that chance. Only a series that has a loss can hide it, so each has all of that
// one.
struct Alphas {
  double of_a_change;
  double of_a_pass;
};

// paired and unpaired, at a planned look: whether measuring may stop.
bool is_clear(Sides<stats::Values> values, const Rule& rule, Alphas alphas, bool are_costly);

// paired and unpaired, at the look where measuring stopped.
Finding judge_by_intervals(Sides<stats::Values> values, const Rule& rule, Alphas alphas);

// By one interval alone.
Finding judge_by_interval(Sides<stats::Values> values, const Rule& rule, double alpha);

Finding judge_by_overlap(Sides<stats::Values> values, const Rule& rule);

// Also for exact metrics.
Finding judge_by_threshold(const Sides<Summary>& sides, const Rule& rule);

}  // namespace perfgate::policy
