#include "policy/verdict/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "policy/verdict/acceptance.hpp"
#include "policy/verdict/conclusion.hpp"
#include "policy/verdict/failures.hpp"
#include "policy/verdict/result.hpp"
#include "policy/verdict/scaling.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::policy {
namespace {

void tell_namesakes_apart(std::vector<Result>& results) {
  std::unordered_map<std::string_view, std::string_view> first_contexts;
  std::set<std::string> shared;
  for (const Result& result : results) {
    if (first_contexts.try_emplace(result.benchmark, result.context).first->second !=
        result.context)
      shared.insert(result.benchmark);
  }
  for (Result& result : results) {
    if (shared.contains(result.benchmark))
      result.benchmark = Identity{result.benchmark, result.context}.full();
  }
}

// The gated series that only base has, and that pass all the same.
using Removals = std::vector<const Subject*>;

Warning warning_of(const Removals& removals) {
  std::set<std::string> names;
  for (const Subject* const each : removals) names.insert(each->benchmark);
  return {WarningKind::removed_benchmark,
          fmt::format("Head has removed, renamed or skipped results of {}, so a loss there would "
                      "pass. Join a new name to its old one under [rename].",
                      first_few(quote_each(names)))};
}

// Adds the remarks that are not allowed. Returns the first that is fatal.
std::optional<Problem> add_remarks(const Measurements& measurements, const Policy& policy,
                                   const Removals& removals, Report& report) {
  const auto& all = measurements.benchmarks;
  std::optional<Problem> refusal;
  const auto add = [&](Remarks remarks, const Subject& subject, auto is_allowed) {
    std::erase_if(remarks.warnings, [&](const Warning& each) { return is_allowed(each.kind); });
    report.remarks.add(remarks);
    if (!refusal && !remarks.warnings.empty())
      refusal = refusal_of(remarks.warnings, policy.rule_for(subject));
  };
  add(measurements.remarks, {}, [&](WarningKind kind) {
    return !all.empty() &&
           std::ranges::all_of(all, [&](const Measured& each) { return each.allows(kind); });
  });
  for (const Measured& measured : all)
    add(measured.remarks, measured.main, [&](WarningKind kind) { return measured.allows(kind); });
  if (!removals.empty())
    add({{warning_of(removals)}}, *removals.front(), [](WarningKind) { return false; });
  return refusal;
}

// A time that no work can have taken. Of a short one, a coarse clock may read 0 now and then.
std::optional<Fault> impossible_time_in(const Result& result, const Metric& metric) {
  if (dimension_of(metric.unit) != Dimension::time || metric.usual.is_detail ||
      result.action != Action::fail || result.fault)
    return std::nullopt;
  const auto fault = [&](Side side, std::string_view what) {
    const Doubt doubt{WarningKind::impossible_time,
                      true,
                      {fmt::format("on {}, {} of {} is {}", name_of(side), quote(result.metric),
                                   quote(result.benchmark), what),
                       "check that the program did its work, and that its clock is fine enough"}};
    return Fault{FaultKind::unmeasurable, side, doubt.as_error()};
  };
  const auto& [base, head] = result.sides;
  for (const Side side : {Side::head, Side::base}) {
    if (!result.sides[side].samples.empty() && result.sides[side].min < 0)
      return fault(side, "a negative time");
  }
  if (base.samples.empty() || head.samples.empty() || base.min == 0 || head.median > 0 ||
      base.median < metric.usual.min_change.value_or(0))
    return std::nullopt;
  return fault(Side::head, "0, and it never is on base");
}

}  // namespace

std::optional<Problem> refusal_of(const std::vector<Warning>& warnings, const Rule& rule) {
  const auto unread = std::ranges::find(warnings, WarningKind::unread_result, &Warning::kind);
  if (unread != warnings.end()) {
    return Problem{
        "something that looks like a result was not read, and could hide a regression",
        fmt::format(
            R"(do what the warning says; or, to judge without it, give the benchmark allow = ["{0}"], or give judge --allow {0})",
            name_of(unread->kind))};
  }
  if (warnings.empty() || rule.on_warning == Severity::warn) return std::nullopt;
  const std::string kind = name_of(warnings.front().kind);
  return Problem{
      fmt::format(R"(there is a warning of the kind '{}', and on_warning is "fail")", kind),
      fmt::format(
          R"(do what it says; or, if this is intended, give each benchmark that it concerns allow = ["{}"])",
          kind)};
}

Report judge(const Measurements& measurements, const Policy& policy) {
  Report report{
      .verdict = Outcome::pass,
      .only_warns = !measurements.has_base || !policy.needs_a_gate || policy.only_warns()};
  Removals removals;
  std::deque<Series> altered;
  const std::vector<SeriesToJudge> suite = series_to_judge(measurements, policy, altered);
  report.results.reserve(suite.size());
  std::deque<Rule> rules;
  std::vector<RuledSeries> ruled;
  ruled.reserve(suite.size());
  for (const auto& [series, measured] : suite)
    ruled.push_back({series, &rules.emplace_back(policy.rule_for(series->subject))});
  const Peers peers(ruled);
  for (const auto& [series, measured] : suite) {
    const Rule& rule = rules[report.results.size()];
    Result& result = report.results.emplace_back(judge_series(*series, rule, peers));
    if (auto fault = impossible_time_in(result, series->subject.metric);
        fault && !measured->allows(WarningKind::impossible_time)) {
      Series faulty = *series;
      faulty.fault = std::move(fault);
      result = judge_series(faulty, rule, peers);
    }
    result.parameters = measured->lineage.parameters;
    result.job = measured->job;
    result.is_detail = measurements.has_base && rule.action == Action::ignore &&
                       series->subject.metric.usual.action == Action::ignore;
    if (!measurements.has_base && result.verdict == Verdict::added) result.verdict = Verdict::ok;
    accept_if_asked(result, policy.accepted, rule.accept_trailers);
    report.verdict = std::max(report.verdict, result.outcome);
    if (result.verdict == Verdict::removed && result.action == Action::fail &&
        result.outcome == Outcome::pass && policy.warns_of_removals &&
        !measured->allows(WarningKind::removed_benchmark) &&
        std::ranges::none_of(policy.accepted, [&](const Acceptance& each) {
          return result.is_named_by(each.glob) && (!each.is_a_trailer || rule.accept_trailers);
        }))
      removals.push_back(&series->subject);
  }
  const auto refusal = add_remarks(measurements, policy, removals, report);
  tell_namesakes_apart(report.results);
  report.scaling = scaling_curves(suite, report.results);
  if (!measurements.is_a_part) conclude(report);
  if (refusal) refuse(report, *refusal);
  if (measurements.interruption) report.fail_with(*measurements.interruption);
  return report;
}

}  // namespace perfgate::policy
