#include "policy/evidence/methods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stats/distributions.hpp"
#include "stats/intervals.hpp"
#include "util/units.hpp"

namespace perfgate::policy {
namespace {

// The verdict of an interval that lies wholly on one side of the limit, else inconclusive.
Verdict clear_verdict(const Yardstick& loss) {
  if (loss.matters(loss.at_best())) return Verdict::regressed;
  if (loss.matters(loss.at_worst())) return Verdict::inconclusive;
  return loss.at_worst() < 0 && loss.matters(-loss.estimate()) ? Verdict::improved : Verdict::ok;
}

// A machine that flips between two speeds can give a few pairs that agree closely by luck, and
// Student's t trusts them. The sign test assumes nothing about the noise.
bool signs_confirm_a_loss(Sides<stats::Values> values, const Rule& rule, double alpha) {
  std::size_t worse = 0;
  std::size_t unequal = 0;
  for (std::size_t i = 0; i < values.base.size(); ++i) {
    if (values.head[i] == values.base[i]) continue;
    ++unequal;
    if ((values.head[i] < values.base[i]) == (rule.better == Direction::higher)) ++worse;
  }
  return stats::sign_test(worse, unequal) <= alpha;
}

Finding too_few_values(const Change& change, Sides<stats::Values> values) {
  return {.change = change,
          .too_few = true,
          .notes = {fmt::format(
              "Too few values for an interval ({} for base, {} for head). Give more runs; if the "
              "metric has no noise, set exact = true or method = \"threshold\".",
              values.base.size(), values.head.size())}};
}

}  // namespace

bool is_clear(Sides<stats::Values> values, const Rule& rule, double alpha) {
  const Change change = typical_change(values, rule.method == Method::paired, alpha);
  const Verdict verdict = change.interval ? clear_verdict({change, rule}) : Verdict::inconclusive;
  return verdict == Verdict::regressed ? signs_confirm_a_loss(values, rule, alpha)
                                       : verdict != Verdict::inconclusive;
}

Finding judge_by_interval(Sides<stats::Values> values, const Rule& rule, double alpha) {
  const Change change = typical_change(values, rule.method == Method::paired, alpha);
  if (!change.interval) return too_few_values(change, values);

  const Yardstick loss(change, rule);
  Finding finding{clear_verdict(loss), change};
  if (finding.verdict != Verdict::inconclusive) return finding;
  if (loss.at_best() > 0 && loss.matters(loss.estimate())) {
    finding.verdict = Verdict::regressed;
    finding.notes = {fmt::format("Surely worse, and probably past the {} threshold.",
                                 format_percentage(rule.threshold))};
  }
  return finding;
}

Finding judge_by_overlap(Sides<stats::Values> values, const Rule& rule) {
  Change change = plain_change(stats::mean(values.base), stats::mean(values.head));
  if (std::min(values.base.size(), values.head.size()) < 2) return too_few_values(change, values);

  const auto interval_of =
      rule.interval == IntervalKind::t ? stats::mean_interval_t : stats::mean_interval_normal;
  const Interval base = interval_of(values.base, 1 - rule.confidence);
  const Interval head = interval_of(values.head, 1 - rule.confidence);
  // This holds zero exactly when the two overlap.
  change.interval = Interval{head.low - base.high, head.high - base.low};

  const Yardstick loss(change, rule);
  Finding finding{Verdict::ok, change, Statistic::mean, {base, head}};
  if (loss.at_best() > 0 && loss.matters(loss.estimate())) {
    finding.verdict = Verdict::regressed;
  } else if (loss.at_worst() < 0 && loss.matters(-loss.estimate())) {
    finding.verdict = Verdict::improved;
  } else if (loss.matters(loss.estimate())) {
    finding.notes = {"The means differ by more than the threshold, but their intervals overlap."};
  }
  return finding;
}

Finding judge_by_threshold(const Sides<Summary>& sides, const Rule& rule) {
  const Change change =
      plain_change(sides.base.get(rule.statistic), sides.head.get(rule.statistic));
  return {clear_verdict({change, rule}), change, rule.statistic};
}

}  // namespace perfgate::policy
