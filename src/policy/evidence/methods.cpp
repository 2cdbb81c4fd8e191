#include "policy/evidence/methods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "policy/evidence/looks.hpp"
#include "policy/evidence/luck.hpp"
#include "stats/intervals.hpp"
#include "util/units.hpp"

namespace perfgate::policy {
namespace {

constexpr double thresholds_of_a_clear_loss = 2;

// The verdict of an interval that lies wholly on one side of the limit, else inconclusive.
Verdict clear_verdict(const Yardstick& loss) {
  if (loss.matters(loss.at_best())) return Verdict::regressed;
  if (loss.matters(loss.at_worst())) return Verdict::inconclusive;
  return loss.at_worst() < 0 && loss.matters(-loss.estimate()) ? Verdict::improved : Verdict::ok;
}

Finding by_its_interval(const Change& change, const Rule& rule) {
  const Yardstick loss(change, rule);
  Finding finding{clear_verdict(loss), change};
  if (finding.verdict == Verdict::inconclusive && loss.at_best() > 0 && loss.looks_worse()) {
    finding.verdict = Verdict::regressed;
    finding.notes = {fmt::format("Surely worse, and probably past the {} threshold.",
                                 format_percentage(rule.threshold))};
  }
  return finding;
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

bool is_clear(Sides<stats::Values> values, const Rule& rule, Alphas alphas, bool are_costly) {
  const double alpha = alphas.of_a_change;
  const Finding finding = judge_by_intervals(values, rule, alphas);
  if (finding.verdict != Verdict::regressed)
    return finding.verdict != Verdict::inconclusive &&
           values.head.size() >= fewest_pairs_for_a_pass / (are_costly ? 2 : 1);
  // `alpha` has ruled out a false alarm. Which side of the threshold a real loss is on needs less.
  const Change likely = judge_by_interval(values, rule, std::max(alpha, fairly_sure)).change;
  if (clear_verdict({likely, rule}) != Verdict::regressed) return false;
  return finding.statistic == Statistic::mean || chance_by_luck(pair_losses(values, rule)) <= alpha;
}

Finding judge_by_intervals(Sides<stats::Values> values, const Rule& rule, Alphas alphas) {
  Finding finding = judge_by_interval(values, rule, alphas.of_a_change);
  if (finding.verdict != Verdict::inconclusive || finding.too_few ||
      Yardstick(finding.change, rule).looks_worse())
    return finding;
  // The look's own level rules out a clear loss. Which side of the threshold a slight one is on
  // needs less.
  const Yardstick loss(judge_by_interval(values, rule, alphas.of_a_pass).change, rule);
  if (loss.matters(loss.at_worst() / thresholds_of_a_clear_loss)) return finding;
  Finding own = judge_by_interval(values, rule, 1 - rule.confidence);
  if (own.verdict != Verdict::ok && own.verdict != Verdict::improved) return finding;
  own.verdict = Verdict::ok;
  return own;
}

Finding judge_by_interval(Sides<stats::Values> values, const Rule& rule, double alpha) {
  const Change change = typical_change(values, rule.method == Method::paired, alpha);
  if (!change.interval) return too_few_values(change, values);

  Finding typical = by_its_interval(change, rule);
  const bool is_regressed = typical.verdict == Verdict::regressed;
  typical.may_be_luck = is_regressed &&
                        std::min(values.base.size(), values.head.size()) < pairs_beyond_luck &&
                        chance_by_luck(pair_losses(values, rule)) > alpha;
  const auto mean = is_regressed ? std::nullopt : hidden_average_loss(values, change, rule, alpha);
  if (!mean) return typical;

  Finding average = by_its_interval(*mean, rule);
  average.statistic = Statistic::mean;
  average.notes.push_back(fmt::format(
      "A few runs far from the rest leave head worse on average, so the means are compared. The "
      "typical run changed by {}.",
      format_change(change.fraction().value_or(0))));
  return average;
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
