#include "policy/verdict/conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace perfgate::policy {
namespace {

Problem nothing_on_both_sides() {
  return {"nothing was compared: no benchmark has results on both sides",
          "check that the names agree, or join them under [rename]; to run a new benchmark on base "
          "too, list its files in [build] overlay; or let it through with --accept NAME"};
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

// What was not touched cannot vouch for what was.
void refuse_an_empty_pass(Report& report, bool of_the_anchor) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(report.results, [&](const Result& result) {
      return result.against_anchor == of_the_anchor && !result.is_untouched && test(result);
    });
  };
  if (!any([](const Result&) { return true; }) && (of_the_anchor || !report.results.empty()))
    return;
  // Results that only warn cannot vouch for those that were meant to gate.
  const bool gated = any([](const Result& result) { return result.action == Action::fail; });
  if (any([&](const Result& result) {
        return carries_a_pass(result) && (!gated || result.action == Action::fail);
      })) {
    const bool may_only_warn =
        report.only_warns && any([](const Result& result) { return !result.is_detail; });
    if (may_only_warn || std::ranges::count(report.results, Action::fail, &Result::action) > 0)
      return;
    return report.fail_with(
        {"nothing was gated: under this policy, none of these metrics can fail the run",
         R"(name one in a [[policy.rule]] with action = "fail"; if you want only warnings, set action = "warn" in [policy])"});
  }

  const auto too_few = [](const Result& r) {
    return r.verdict == Verdict::inconclusive && r.better && !r.skipped;
  };
  if (any(too_few)) {
    report.verdict = Outcome::inconclusive;
    for (Result& result : report.results) {
      if (too_few(result) && result.action == Action::fail) result.outcome = Outcome::inconclusive;
    }
  } else if (any([](const Result& result) {
               return result.verdict == Verdict::inconclusive && !result.skipped;
             })) {
    report.fail_with({"nothing was compared: no metric that both sides have has a direction",
                      "set better = \"lower\" or \"higher\" for the metrics to gate"});
  } else {
    report.fail_with(nothing_on_both_sides());
  }
}

void tell_of_the_unmeasured(Report& report) {
  std::set<std::string_view> unaffected;
  std::set<std::string_view> untouched;
  for (const Result& result : report.results) {
    if (result.is_unaffected() && !result.against_anchor)
      (result.is_untouched ? untouched : unaffected).insert(result.benchmark);
  }
  if (!unaffected.empty()) {
    const bool is_one = unaffected.size() == 1;
    add_once(
        report.remarks.notices,
        fmt::format("{} {} unaffected, and not measured: every program and file that {} is the "
                    "same on both sides, apart from debug information. To measure anyway, give "
                    "--measure-all.",
                    count_of(unaffected.size(), "benchmark"), is_one ? "is" : "are",
                    is_one ? "it uses" : "they use"));
  }
  if (!untouched.empty()) {
    const bool is_one = untouched.size() == 1;
    add_once(report.remarks.notices,
             fmt::format("{} {} not measured, as the change touches none of {} 'paths'. To measure "
                         "anyway, give --measure-all.",
                         count_of(untouched.size(), "benchmark"), is_one ? "was" : "were",
                         is_one ? "its" : "their"));
  }
}

}  // namespace

void conclude(Report& report) {
  report.verdict = report.problem ? Outcome::error : Outcome::pass;
  for (const Result& result : report.results)
    report.verdict = std::max(report.verdict, result.outcome);
  tell_of_the_unmeasured(report);
  for (const bool of_the_anchor : {false, true}) {
    if (report.verdict == Outcome::pass) refuse_an_empty_pass(report, of_the_anchor);
  }
}

void reopen(Report& report) {
  if (report.problem && report.problem->cause == nothing_on_both_sides().cause)
    report.problem.reset();
}

void refuse(Report& report, Problem refusal) {
  reopen(report);
  if (!report.problem) report.fail_with(std::move(refusal));
}

}  // namespace perfgate::policy
