#include "policy/suite.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "policy/judge.hpp"
#include "util/text.hpp"

namespace perfgate::policy {
namespace {

bool has_both_sides(const Series& series) {
  return !series.fault && !series.values.base.empty() && !series.values.head.empty();
}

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
  if (result.fault) result.notes.emplace_back(first_line(result.fault->message));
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

void judge_suite(const std::vector<Series>& suite, const Policy& policy,
                 const std::vector<Acceptance>& accepted, Report& report) {
  const auto family =
      static_cast<std::size_t>(std::count_if(suite.begin(), suite.end(), [&](const Series& series) {
        if (series.subject.metric.usual.is_detail &&
            policy.rule_for(series.subject).action == Action::ignore)
          return false;
        return has_both_sides(series) &&
               (series.subject.origin != Origin::once || series.values.head.size() > 1);
      }));
  report.verdict = Outcome::pass;
  for (const Series& series : suite) {
    Result result = judge(series, policy.rule_for(series.subject), family);
    accept_if_asked(result, series.subject, accepted);
    report.verdict = std::max(report.verdict, result.outcome);
    report.results.push_back(std::move(result));
  }
  tell_namesakes_apart(report.results);
  if (report.verdict == Outcome::pass) refuse_an_empty_pass(report);
}

}  // namespace perfgate::policy
