#include "policy/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "core/units.hpp"
#include "policy/looks.hpp"
#include "policy/methods.hpp"
#include "stats/tails.hpp"

namespace perfgate::policy {
namespace {

// Measuring gives both sides as many, except that head goes on alone where base has failed.
std::size_t launches_of(const Series& series) {
  return series.values.head.size();
}

stats::Values counted(const Series& series, Side side, const Rule& rule) {
  stats::Values values = series.values[side];
  if (rule.exact && values.size() == 1 && series.subject.origin == Origin::files) return values;
  values = values.subspan(std::min(rule.drop_first, values.size()));
  // Another metric of the same benchmark may have needed more launches than this one allows.
  const bool capped = series.subject.origin == Origin::launches && values.size() > rule.max_runs;
  return capped ? values.first(rule.max_runs) : values;
}

Sides<stats::Values> counted(const Series& series, const Rule& rule) {
  return {counted(series, Side::base, rule), counted(series, Side::head, rule)};
}

Summary summarise(const Series& series, Side side, const Rule& rule) {
  const stats::Values all = series.values[side];
  const stats::Values samples = counted(series, side, rule);
  return stats::summarise({samples.begin(), samples.end()}, {all.data(), samples.data()});
}

// A metric that is said to be exact, yet varies, is judged like any other.
bool is_exact(Sides<stats::Values> values, const Rule& rule) {
  const auto constant = [](stats::Values side) {
    return std::all_of(side.begin(), side.end(), [&](double value) { return value == side[0]; });
  };
  return rule.exact && constant(values.base) && constant(values.head);
}

std::optional<Finding> settled_now(const Series& series, const Rule& rule, std::size_t family) {
  if (series.subject.origin != Origin::launches || !is_early_look(rule, launches_of(series))) {
    return std::nullopt;
  }
  return settle_early(counted(series, rule), rule, early_look_alpha(rule, family));
}

Finding find(const Series& series, const Sides<Summary>& sides, const Rule& rule,
             std::size_t family) {
  const auto values = counted(series, rule);
  if (rule.method == Method::threshold) return judge_by_threshold(sides, rule);
  if (rule.method == Method::ci_overlap) return judge_by_overlap(values, rule);
  if (auto finding = settled_now(series, rule, family)) return *finding;
  return judge_by_interval(values, rule,
                           series.subject.origin == Origin::launches
                               ? last_look_alpha(rule, family)
                               : single_look_alpha(rule, family));
}

void note_heavy_tail(Result& result, const Rule& rule) {
  const auto tail = stats::heavier_tail({result.sides.base.samples, result.sides.head.samples},
                                        rule.better.value_or(Direction::lower), rule.threshold);
  if (!tail) return;
  result.notes.push_back(fmt::format(
      "The tail is heavier on {}: {} far worse than its typical run, against {} on {}. The "
      "verdict covers the typical run only.",
      name_of(tail->side), count_of(tail->outliers[tail->side], "run"),
      tail->outliers[other(tail->side)], name_of(other(tail->side))));
}

void compare_sides(Result& result, const Series& series, const Rule& rule, std::size_t family) {
  const bool exact = is_exact(counted(series, rule), rule);
  const Finding finding =
      exact ? judge_by_threshold(result.sides, rule) : find(series, result.sides, rule, family);
  if (exact) result.method = "exact";
  result.verdict = finding.verdict;
  result.change = finding.change.fraction();
  result.interval = finding.change.fraction_interval();
  result.statistic = finding.statistic;
  for (const Side side : both_sides) result.sides[side].interval = finding.side_intervals[side];
  if (!rule.better) return;

  result.notes.insert(result.notes.end(), finding.notes.begin(), finding.notes.end());
  // Under such a rule no change could ever fail, whatever else the suite can judge.
  if (finding.too_few && series.subject.origin == Origin::launches &&
      result.sides.head.samples.size() == rule.max_runs) {
    result.outcome = Outcome::inconclusive;
  }
  const Yardstick loss(finding.change, rule);
  if (finding.verdict == Verdict::inconclusive && loss.is_gross(loss.estimate())) {
    result.outcome = Outcome::inconclusive;
    result.notes.push_back(fmt::format("It looks over {} worse, too much to pass unproven.",
                                       format_percentage(rule.gross)));
  }
  if (finding.verdict == Verdict::ok && !loss.matters(loss.estimate()) &&
      loss.estimate() > rule.threshold * finding.change.reference * 1.001) {
    result.notes.push_back(fmt::format("The change is under min_change ({}).",
                                       format_value(rule.min_change.value_or(0), result.unit)));
  }
  if (result.unit == "s" && result.sides.base.max == 0 && result.sides.head.max == 0) {
    result.notes.emplace_back("Every time is 0: the clock may be too coarse to show a change.");
  }
  note_heavy_tail(result, rule);
}

void check_limits(Result& result, const Rule& rule) {
  if (result.sides.head.samples.empty()) return;
  const double head = result.sides.head.get(rule.statistic);
  const double rounding = std::abs(head) * 1e-12;  // From converting units.
  if (rule.max && head - rounding > *rule.max) {
    result.broken_limit = "max " + format_value(*rule.max, result.unit);
  } else if (rule.min && head + rounding < *rule.min) {
    result.broken_limit = "min " + format_value(*rule.min, result.unit);
  } else {
    return;
  }
  result.verdict = Verdict::regressed;
  result.notes.push_back(fmt::format("Head's {} of {} breaks the limit: {}.",
                                     name_of(rule.statistic), format_value(head, result.unit),
                                     *result.broken_limit));
}

// Whether head's values lie on both sides of an absolute limit.
bool straddles_a_limit(stats::Values head, const Rule& rule) {
  const auto [lowest, highest] = std::minmax_element(head.begin(), head.end());
  return (rule.max && *lowest <= *rule.max && *highest > *rule.max) ||
         (rule.min && *lowest < *rule.min && *highest >= *rule.min);
}

void decide_outcome(Result& result, const Rule& rule) {
  const auto if_it_fails = [](Severity severity, Outcome outcome) {
    return severity == Severity::fail ? outcome : Outcome::pass;
  };
  switch (result.verdict) {
    case Verdict::regressed: result.outcome = Outcome::fail; break;
    case Verdict::removed: result.outcome = if_it_fails(rule.on_removed, Outcome::fail); break;
    case Verdict::inconclusive:
      result.outcome =
          std::max(result.outcome, if_it_fails(rule.on_inconclusive, Outcome::inconclusive));
      break;
    default: result.outcome = Outcome::pass;
  }
  if (result.action != Action::fail) result.outcome = Outcome::pass;
}

Result faulty(Result result, const Fault& fault, const Rule& rule) {
  result.verdict = Verdict::error;
  result.fault = fault;
  const bool tolerated = fault.side == Side::base && rule.on_base_error == Severity::warn;
  result.outcome = tolerated ? Outcome::pass : Outcome::error;
  return result;
}

}  // namespace

Result judge(const Series& series, const Rule& rule, std::size_t family) {
  const Subject& subject = series.subject;
  Result result{
      .benchmark = subject.benchmark,
      .metric = subject.metric.name,
      .unit = subject.metric.unit,
      .better = rule.better,
      .action = rule.action,
      .threshold = rule.threshold,
      .method = name_of(rule.method),
      .schedule = series.schedule,
      .seconds = series.seconds,
      .notes = series.notes,
      .sides = {summarise(series, Side::base, rule), summarise(series, Side::head, rule)}};
  const Sides<std::size_t> counts{result.sides.base.samples.size(),
                                  result.sides.head.samples.size()};

  if (series.fault) {
    // A broken base does not excuse head from its limits.
    if (series.fault->side == Side::base && rule.action == Action::fail) check_limits(result, rule);
    if (!result.broken_limit) return faulty(std::move(result), *series.fault, rule);
  } else if (series.values.base.empty() || series.values.head.empty()) {
    result.verdict = series.values.head.empty() ? Verdict::removed : Verdict::added;
  } else if (counts.base == 0 || counts.head == 0) {
    result.notes.push_back(
        fmt::format("No value is left to judge after drop_first = {}.", rule.drop_first));
  } else if (rule.method == Method::paired && counts.base != counts.head) {
    return faulty(std::move(result),
                  {FaultKind::unmeasurable, Side::head,
                   fmt::format("base has {} and head {}, so they cannot be paired\n"
                               "fix: use method = \"unpaired\"",
                               count_of(counts.base, "value"), counts.head)},
                  rule);
  } else {
    compare_sides(result, series, rule, family);
    if (!rule.better) {
      const bool limited = rule.max || rule.min;
      result.verdict = limited ? Verdict::ok : Verdict::inconclusive;
      if (!limited) result.action = Action::ignore;
      result.notes.emplace_back(
          "The change is not gated, as its direction is unknown: set better = \"lower\" or "
          "\"higher\" in a [[policy.rule]], or in a csv column.");
    }
  }
  if (!result.broken_limit) check_limits(result, rule);
  decide_outcome(result, rule);
  return result;
}

Need need_of(const Series& series, const Rule& rule, std::size_t family) {
  const std::size_t launches = launches_of(series);
  if (launches < rule.drop_first + rule.min_runs) return Need::more;
  if (launches >= rule.drop_first + rule.max_runs || series.values.base.size() != launches) {
    return Need::nothing;
  }
  const auto values = counted(series, rule);
  const bool settled = !rule.better || is_exact(values, rule) || settled_now(series, rule, family);
  return settled && !straddles_a_limit(values.head, rule) ? Need::nothing : Need::more_if_time;
}

double launches_to_settle(const Series& series, const Rule& rule, std::size_t family) {
  const auto values = counted(series, rule);
  const auto next = static_cast<double>(next_look(rule, launches_of(series)));
  if (!rule.is_sequential() || values.base.empty() || values.base.size() != values.head.size()) {
    return next;
  }
  const Change change =
      typical_change(values, rule.method == Method::paired, last_look_alpha(rule, family));
  if (!change.interval) return next;
  // An interval narrows with the square root of the runs.
  const Yardstick loss(change, rule);
  const double margin = (loss.at_worst() - loss.at_best()) / 2;
  const double room = std::abs(loss.limit() - loss.estimate());
  if (margin <= room) return next;
  return std::max(next, static_cast<double>(values.head.size()) * std::pow(margin / room, 2));
}

}  // namespace perfgate::policy
