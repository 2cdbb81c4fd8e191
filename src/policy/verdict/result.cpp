#include "policy/verdict/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "policy/evidence/layout.hpp"
#include "policy/evidence/methods.hpp"
#include "stats/intervals.hpp"
#include "stats/tails.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::policy {
namespace {

Summary summarise(const Evidence& evidence, const Series& series, Side side) {
  const stats::Values all = series.values[side];
  const stats::Values samples = evidence.solo(side);
  Summary summary =
      stats::summarise({samples.begin(), samples.end()}, {all.data(), samples.data()});
  summary.sharp = series.sharp[side];
  return summary;
}

// The first of `steps` that is enough. Round figures let a suite's results share a note.
std::optional<double> rounded_up(double figure, std::initializer_list<double> steps) {
  const auto* const enough = std::ranges::lower_bound(steps, figure);
  return enough == steps.end() ? std::nullopt : std::optional(*enough);
}

// What it would take to settle a result that has an interval, if its estimate stays put.
std::string what_would_settle(const Evidence& evidence, const Series& series) {
  constexpr const char* out_of_reach =
      "The change is too near the threshold for more runs to settle it.";
  const Rule& rule = evidence.rule();
  const auto had = static_cast<double>(evidence.compared().head.size());
  const double needed = std::max(evidence.runs_to_settle(true), 1.25 * had);
  const auto runs = rounded_up(needed, {10, 20, 50, 100, 200, 500, 1000, 2000, 5000});
  if (!runs) return out_of_reach;
  if (series.subject.origin != Origin::launches || rule.runs)
    return fmt::format("About {} runs a side would settle it.", *runs);
  if (rule.action != Action::fail) return "It gets few runs of its own, as it cannot fail the run.";
  if (series.stop.reason == StopReason::budget) return "A larger --budget may settle it.";
  const auto pairs = static_cast<double>(series.values.head.size() + series.sharp.head.size());
  const auto minutes =
      rounded_up(series.seconds * (1 + (needed - had) / pairs) / 60, {1, 2, 5, 10, 30});
  if (!minutes) return out_of_reach;
  std::vector<std::string> settings;
  if (*minutes * 60 > rule.time_limit)
    settings.push_back(fmt::format(R"(time_limit = "{}m")", *minutes));
  if (needed > static_cast<double>(rule.max_runs))
    settings.push_back(fmt::format("max_runs = {}", *runs));
  return settings.empty() ? "More runs may settle it."
                          : "Probably " + join(settings, " and ") + " would settle it.";
}

void note_heavy_tail(Result& result, const Rule& rule) {
  const auto tail = stats::heavier_tail({result.sides.base.samples, result.sides.head.samples},
                                        rule.better.value_or(Direction::lower), rule.threshold);
  if (!tail) return;
  result.notes.push_back(
      fmt::format("The tail is heavier on {}: {} far worse than its typical run, against {} on {}.",
                  name_of(tail->side), count_of(tail->outliers[tail->side], "run"),
                  tail->outliers[other(tail->side)], name_of(other(tail->side))));
}

// Without outliers, as on a machine with two speeds, many pairs leave their mean surer than the
// trimmed one.
bool is_cleared_by_its_mean(const Finding& finding, const Evidence& evidence) {
  const std::vector<double> losses = pair_losses(evidence.compared(), evidence.rule());
  if (losses.size() < pairs_beyond_luck || !finding.change.interval ||
      finding.statistic == Statistic::mean)
    return false;
  const stats::Estimate mean = stats::plain_mean(losses);
  const stats::Estimate trimmed = stats::trimmed_mean(losses);
  const Yardstick loss(finding.change, evidence.rule());
  return trimmed.centre > 0 && mean.standard_error < trimmed.standard_error &&
         !loss.matters(loss.estimate() * mean.centre / trimmed.centre);
}

// Whether it looks too bad to pass unproven, which is exit 3. Result files cannot be given more
// runs, so there what is commonplace in the suite passes, unless it is huge or its runs agree.
bool is_too_bad_to_pass(const Finding& finding, const Series& series, const Evidence& evidence,
                        const Peers& peers) {
  constexpr double huge = 0.5;
  const Rule& rule = evidence.rule();
  const Yardstick loss(finding.change, rule);
  if (!loss.looks_worse()) return false;
  if (series.is_overtime && is_cleared_by_its_mean(finding, evidence)) return false;
  if (rule.gross) return loss.exceeds(loss.estimate(), *rule.gross);
  if (series.subject.origin != Origin::files || finding.too_few || finding.may_be_luck ||
      loss.exceeds(loss.estimate(), huge))
    return true;
  return !peers.could_look_like(pair_losses(evidence.compared(), rule), series,
                                (1 - rule.confidence) / 2);
}

void weigh_doubt(Result& result, const Finding& finding, const Series& series,
                 const Evidence& evidence, const Peers& peers) {
  const Rule& rule = evidence.rule();
  const auto unconfirmed = evidence.unconfirmed_loss();
  if (unconfirmed && finding.verdict != Verdict::regressed) {
    result.notes.push_back(
        fmt::format("{} that shared a core showed {}, which solo runs did not confirm.",
                    count_of(series.unconfirmed.head.size(), "pair"),
                    format_change(unconfirmed->fraction().value_or(0))));
  }
  if (finding.verdict != Verdict::inconclusive || rule.action != Action::fail) return;
  // Weaker evidence has the last word only where the better says next to nothing.
  const auto unrefuted = evidence.is_vague() ? evidence.unrefuted_loss(finding) : std::nullopt;
  if (is_too_bad_to_pass(finding, series, evidence, peers) ||
      (unrefuted && is_too_bad_to_pass({.change = *unrefuted}, series, evidence, peers))) {
    result.outcome = Outcome::inconclusive;
    result.notes.push_back(
        fmt::format("It looks over {} worse, too much to pass unproven.",
                    format_percentage(std::max(rule.gross.value_or(0), rule.threshold))));
  } else if (!rule.gross && Yardstick(finding.change, rule).looks_worse()) {
    result.notes.emplace_back(series.is_overtime
                                  ? "Its mean does not look worse than the threshold."
                                  : "With so few runs, the noise of the suite's other metrics "
                                    "could make one look this bad.");
  }
}

bool is_worth_notes(const Series& series, const Rule& rule) {
  return rule.better &&
         (series.subject.metric.usual.reason.empty() || rule.action != Action::ignore);
}

void compare_sides(Result& result, const Series& series, const Evidence& evidence,
                   const Peers& peers) {
  const Rule& rule = evidence.rule();
  Finding finding = evidence.finding(series.stop.look_share);
  finding.may_be_luck =
      finding.may_be_luck && peers.could_agree_on(pair_losses(evidence.compared(), rule), series,
                                                  (1 - rule.confidence) / 4);
  if (finding.may_be_luck) {
    finding.verdict = Verdict::inconclusive;
    finding.notes = {
        "Its runs agree, but other metrics of the suite step by as much from run to run, so a few "
        "could agree by luck. Ten runs a side or more would settle it."};
  }
  if (evidence.is_exact()) result.method = "exact";
  result.verdict = finding.verdict;
  result.change = finding.change.fraction();
  result.interval = finding.change.fraction_interval();
  result.statistic = finding.statistic;
  for (const Side side : both_sides) result.sides[side].interval = finding.side_intervals[side];
  if (!is_worth_notes(series, rule)) return;

  result.notes.insert(result.notes.end(), finding.notes.begin(), finding.notes.end());
  if (finding.verdict == Verdict::inconclusive && !finding.too_few && !finding.may_be_luck) {
    result.notes.push_back(fmt::format("The interval spans the {} threshold. {}",
                                       format_percentage(rule.threshold),
                                       what_would_settle(evidence, series)));
  }
  if (evidence.warm_up().never_settles) {
    result.notes.emplace_back(
        "The series never settles: it is still warming up or drifting at its end, so the change "
        "may not hold in a steady state.");
  }
  // Under such a rule no change could ever fail, whatever else the suite can judge.
  if (finding.too_few && series.subject.origin == Origin::launches &&
      result.sides.head.samples.size() == rule.max_runs) {
    result.outcome = Outcome::inconclusive;
  }
  weigh_doubt(result, finding, series, evidence, peers);
  const Yardstick loss(finding.change, rule);
  if (finding.verdict == Verdict::ok && !loss.matters(loss.estimate()) &&
      loss.estimate() > rule.threshold * finding.change.reference * 1.001) {
    result.notes.push_back(fmt::format("The change is under min_change ({}).",
                                       format_value(rule.min_change.value_or(0), result.unit)));
  }
  if (dimension_of(result.unit) == Dimension::time && result.sides.base.max == 0 &&
      result.sides.head.max == 0) {
    result.notes.emplace_back("Every time is 0: the clock may be too coarse to show a change.");
  }
}

void check_limits(Result& result, const Rule& rule) {
  if (result.sides.head.samples.empty()) return;
  const double head = result.sides.head.get(rule.statistic);
  const double slack = std::abs(head) * 1e-12;  // From converting units.
  if (rule.max && head - slack > *rule.max) {
    result.broken_limit = "max " + format_value(*rule.max, result.unit);
  } else if (rule.min && head + slack < *rule.min) {
    result.broken_limit = "min " + format_value(*rule.min, result.unit);
  } else {
    return;
  }
  result.verdict = Verdict::regressed;
  result.notes.push_back(fmt::format("Head's {} of {} breaks the limit: {}.",
                                     name_of(rule.statistic), format_value(head, result.unit),
                                     *result.broken_limit));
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

void pass_as_unaffected(Result& result, const Rule& rule) {
  result.method = unaffected_method;
  result.verdict = rule.better ? Verdict::ok : Verdict::inconclusive;
  result.change = 0;
  result.interval = Interval{};
  result.lacks_direction = !rule.better && rule.action != Action::ignore;
  if (!rule.better) result.action = Action::ignore;
}

// "+7.1% as built, +0.2% over 32 layouts: the code only moved."
std::string layout_note(const Result& result) {
  const auto& [as_built, values] = result.layouts.value();
  const std::string over = fmt::format("{} over {}", format_change(result.change.value_or(0)),
                                       count_of(values.head.size(), "layout"));
  if (!as_built) return over + ".";
  const double share_left = result.change.value_or(0) / *as_built;
  const char* meaning = "it holds when the code is moved";
  const bool is_a_change =
      result.verdict == Verdict::regressed || result.verdict == Verdict::improved;
  if (is_a_change && share_left < 0) {
    meaning = "where the code lies hid that";
  } else if (share_left < 0.5 && result.verdict == Verdict::ok) {
    meaning = "the code only moved";
  } else if (result.verdict == Verdict::ok) {
    meaning = "that is within the threshold";
  } else if (result.verdict == Verdict::inconclusive) {
    meaning = "that does not settle it";
  }
  return fmt::format("{} as built, {}: {}.", format_change(*as_built), over, meaning);
}

// Each side's figures stay those of the program as built, which is what limits and trends are of.
void compare_over_layouts(Result& result, const Series& relinked, const Rule& rule,
                          const Peers& peers) {
  const Evidence evidence(relinked, over_layouts(rule), relinked.stop.share);
  const auto [base, head] = evidence.compared();
  result.layouts = {relinked.change_as_built,
                    {{base.begin(), base.end()}, {head.begin(), head.end()}}};
  if (head.size() < fewest_for_an_interval) {
    const Change as_built{1, relinked.change_as_built.value_or(0)};
    result.change = relinked.change_as_built;
    if (Yardstick(as_built, {.threshold = rule.threshold, .better = rule.better}).looks_worse())
      result.outcome = Outcome::inconclusive;
    result.notes.emplace_back("There was no time to see whether the code only moved.");
    return;
  }
  Result over{.unit = result.unit,
              .sides = {summarise(evidence, relinked, Side::base),
                        summarise(evidence, relinked, Side::head)}};
  compare_sides(over, relinked, evidence, peers);
  result.method = name_of(Method::paired);
  result.verdict = over.verdict;
  result.outcome = over.outcome;
  result.change = over.change;
  result.interval = over.interval;
  result.notes.insert(result.notes.begin(), layout_note(result));
  result.notes.insert(result.notes.end(), over.notes.begin(), over.notes.end());
}

}  // namespace

Result judge_series(const Series& series, const Rule& given, const Peers& peers) {
  const Evidence evidence(series, given, series.stop.share);
  const Rule& rule = evidence.rule();
  const Subject& subject = series.subject;
  Result result{
      .benchmark = subject.benchmark,
      .context = subject.context,
      .metric = subject.metric.name,
      .unit = subject.metric.unit,
      .better = rule.better,
      .skipped = series.skipped,
      .action = rule.action,
      .threshold = rule.threshold,
      .method = name_of(rule.method),
      .schedule = series.schedule,
      .schedule_reason = series.schedule_reason,
      .needs_company = series.needs_company,
      .seconds = series.seconds,
      .iterations = series.iterations,
      .notes = series.notes,
      .sides = {summarise(evidence, series, Side::base), summarise(evidence, series, Side::head)},
      .group = subject.group,
      .table = subject.table,
      .is_untouched = series.is_untouched,
      .declared_unit = subject.metric.declared_unit};
  const Sides<std::size_t> counts{result.sides.base.samples.size(),
                                  result.sides.head.samples.size()};

  if (series.fault) {
    // A broken base does not excuse head from its limits.
    if (series.fault->side == Side::base && rule.action == Action::fail) check_limits(result, rule);
    if (!result.broken_limit) return faulty(std::move(result), *series.fault, rule);
  } else if (series.is_unaffected) {
    pass_as_unaffected(result, rule);
  } else if (!series.relinked.empty()) {
    compare_over_layouts(result, series.relinked.front(), rule, peers);
  } else if (series.skipped && series.values.base.empty() && series.values.head.empty()) {
    result.action = Action::ignore;
  } else if (series.values.base.empty() || series.values.head.empty()) {
    result.verdict = series.values.head.empty() ? Verdict::removed : Verdict::added;
    if (counts.head > 0 && evidence.is_exact()) result.method = "exact";
  } else if (counts.base == 0 || counts.head == 0) {
    result.notes.push_back(
        fmt::format("No value is left to judge after drop_first = {}.", rule.drop_first));
  } else if (rule.method == Method::paired && counts.base != counts.head) {
    return faulty(std::move(result),
                  {FaultKind::unmeasurable,
                   Side::head,
                   {fmt::format("base has {} and head {}, so they cannot be paired",
                                count_of(counts.base, "value"), counts.head),
                    "use method = \"unpaired\""}},
                  rule);
  } else {
    compare_sides(result, series, evidence, peers);
    if (is_worth_notes(series, rule)) note_heavy_tail(result, rule);
    if (!rule.better) {
      const bool limited = rule.max || rule.min;
      result.verdict = limited ? Verdict::ok : Verdict::inconclusive;
      result.lacks_direction = !limited && rule.action != Action::ignore;
      if (!limited) result.action = Action::ignore;
      if (subject.metric.usual.reason.empty())
        result.notes.emplace_back(
            "The change is not gated, as its direction is unknown: set better = \"lower\" or "
            "\"higher\" in a [[policy.rule]], or in a csv column.");
    }
  }
  if (rule.action == Action::ignore && !subject.metric.usual.reason.empty())
    result.notes.push_back(subject.metric.usual.reason);
  if (!result.broken_limit) check_limits(result, rule);
  decide_outcome(result, rule);
  return result;
}

}  // namespace perfgate::policy
