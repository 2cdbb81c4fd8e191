#include "policy/verdict/judge.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "policy/verdict/failures.hpp"
#include "policy/verdict/result.hpp"
#include "policy/verdict/scaling.hpp"
#include "util/text.hpp"

namespace perfgate::policy {
namespace {

void accept_if_asked(Result& result, const Subject& subject,
                     const std::vector<Acceptance>& accepted) {
  const auto acceptance =
      std::find_if(accepted.begin(), accepted.end(),
                   [&](const Acceptance& each) { return subject.is_named_by(each.glob); });
  if (acceptance == accepted.end()) return;
  const bool acceptable = result.fault
                              ? result.fault->side == Side::base
                              : result.outcome != Outcome::pass || result.verdict == Verdict::added;
  if (!acceptable) return;
  result.notes.push_back("Accepted by " + acceptance->source + "; it would be '" +
                         name_of(result.verdict) + "'.");
  if (result.fault) result.notes.push_back(result.fault->problem.cause);
  result.verdict = Verdict::accepted;
  result.outcome = Outcome::pass;
  result.fault.reset();
}

// Whether the result rests on a real comparison, or on the user's word that none is needed.
bool carries_a_pass(const Result& result) {
  switch (result.verdict) {
    case Verdict::added:
    case Verdict::removed: return false;
    case Verdict::inconclusive:
      // An interval has no fraction where base is 0.
      return result.better && (result.interval || std::min(result.sides.base.samples.size(),
                                                           result.sides.head.samples.size()) > 2);
    default: return true;
  }
}

void tell_namesakes_apart(std::vector<Result>& results) {
  std::map<std::string, std::set<std::string>> contexts;
  for (const Result& result : results) contexts[result.benchmark].insert(result.context);
  for (Result& result : results) {
    if (contexts[result.benchmark].size() > 1) {
      result.benchmark = Identity{result.benchmark, result.context}.full();
    }
  }
}

// A run in which nothing was judged must not pass.
void refuse_an_empty_pass(Report& report) {
  const auto& results = report.results;
  const auto any = [&](auto test) { return std::any_of(results.begin(), results.end(), test); };
  // Results that only warn cannot vouch for those that were meant to gate.
  const bool gated = any([](const Result& result) { return result.action == Action::fail; });
  if (any([&](const Result& result) {
        return carries_a_pass(result) && (!gated || result.action == Action::fail);
      })) {
    return;
  }

  const auto too_few = [](const Result& r) {
    return r.verdict == Verdict::inconclusive && r.better && !r.skipped;
  };
  if (any(too_few)) {
    report.verdict = Outcome::inconclusive;
    for (Result& result : report.results) {
      if (too_few(result) && result.action == Action::fail) result.outcome = Outcome::inconclusive;
    }
    return;
  }
  report.verdict = Outcome::error;
  if (any([](const Result& result) {
        return result.verdict == Verdict::inconclusive && !result.skipped;
      })) {
    report.problem = {"nothing was compared: no metric that both sides have has a direction",
                      "set better = \"lower\" or \"higher\" for the metrics to gate"};
  } else {
    report.problem = {"nothing was compared: no benchmark has results on both sides",
                      "check that the names agree, or join them under [rename]; to run a new "
                      "benchmark on base too, list its "
                      "files in [build] overlay; or let it through with --accept NAME"};
  }
}

}  // namespace

Report judge(const Measurements& measurements, const Policy& policy) {
  Report report{.verdict = Outcome::pass, .remarks = measurements.remarks};
  for (const Measured& measured : measurements.benchmarks) report.remarks.add(measured.remarks);
  const std::vector<SeriesToJudge> suite = series_to_judge(measurements, policy);
  std::deque<Rule> rules;
  std::vector<RuledSeries> ruled;
  ruled.reserve(suite.size());
  for (const auto& [series, measured] : suite)
    ruled.push_back({&series, &rules.emplace_back(policy.rule_for(series.subject))});
  const Peers peers(ruled);
  for (const auto& [series, measured] : suite) {
    Result& result =
        report.results.emplace_back(judge_series(series, rules[report.results.size()], peers));
    result.parameters = measured->lineage.parameters;
    result.job = measured->job;
    if (!measurements.has_base && result.verdict == Verdict::added) result.verdict = Verdict::ok;
    accept_if_asked(result, series.subject, policy.accepted);
    report.verdict = std::max(report.verdict, result.outcome);
  }
  tell_namesakes_apart(report.results);
  report.scaling = scaling_curves(suite, report.results);
  if (report.verdict == Outcome::pass) refuse_an_empty_pass(report);
  if (measurements.interruption) report.fail_with(*measurements.interruption);
  return report;
}

}  // namespace perfgate::policy
