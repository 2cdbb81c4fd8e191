#include "app/bisect/bisect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/bisect/search.hpp"
#include "app/setup/policy_edits.hpp"
#include "app/setup/revisions.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::app {
namespace {

// The runs were judged at half of each threshold, as a loss just at the whole of it could never be
// settled. Here a loss counts if its interval reaches the whole.
void apply_whole_thresholds(const std::vector<Series>& suite, const policy::Policy& policy,
                            Report& report) {
  report.verdict = report.problem ? Outcome::error : Outcome::pass;
  for (std::size_t i = 0; i < suite.size(); ++i) {
    Result& result = report.results[i];
    result.threshold = policy.rule_for(suite[i].subject).threshold;
    const double limit = loss_in(result.as_loss(result.threshold), result);
    const bool is_unsure =
        result.verdict == Verdict::inconclusive && result.better && !result.skipped;
    if (is_unsure && result.action == Action::fail) result.outcome = Outcome::inconclusive;
    const bool has_bound = result.change && (result.interval || !is_unsure);
    if ((is_unsure || result.verdict == Verdict::regressed) && has_bound &&
        worst_loss_in(result) < limit * (1 - 1e-9)) {
      result.verdict = Verdict::ok;
      result.outcome = Outcome::pass;
      result.notes = suite[i].notes;
    }
    report.verdict = std::max(report.verdict, result.outcome);
  }
}

// The place of the largest loss that fails the gate.
std::size_t worst_regression(const std::vector<Result>& results) {
  const auto rank = [](const Result& result) {
    return std::tuple(result.outcome, result.change.has_value(),
                      loss_in(result.change.value_or(0), result));
  };
  const auto worst = std::ranges::max_element(results, {}, rank);
  return static_cast<std::size_t>(worst - results.begin());
}

std::string change_of(const Result& result) {
  const auto& interval = result.interval;
  return fmt::format("{} of {} {}{}", result.metric, quote(result.benchmark),
                     format_change(result.change.value_or(0)),
                     interval ? " " + format_interval(interval->low, interval->high) : "");
}

std::string summary_of(const Location& found, const Result& whole) {
  const git::Commit& last = found.range.back();
  const std::string change = change_of(found.evidence.has_figure ? found.evidence.result() : whole);
  const std::string range = fmt::format("{:.10}..{:.10} ({})", found.range.front().id, last.id,
                                        count_of(found.range.size() - 1, "commit"));
  switch (found.culprit) {
    case Culprit::commit:
      return fmt::format("The first bad commit is {} ({}): {}.", last.id, last.subject, change);
    case Culprit::spread:
      return fmt::format("No one commit has the whole loss; it is spread over {}: {}.", range,
                         change);
    case Culprit::unmeasurable:
      return fmt::format("The loss lies among commits that do not build or run, in {}: {}.", range,
                         change);
    default:
      return fmt::format("The search ends at {}, but that could not be confirmed: {}.", range,
                         change);
  }
}

std::string summary_of(const std::vector<BisectStep>& largest, const Result& whole,
                       const git::Repository& repository) {
  if (largest.empty()) return " No large step was found in it.";
  std::vector<std::string> parts;
  for (const BisectStep& step : largest) {
    const double change = step.change.value_or(0);
    const bool is_past = whole.as_loss(change) > whole.threshold;
    parts.push_back(fmt::format("{} at {:.10} ({}){}", format_change(change), step.commits.head,
                                repository.resolve(step.commits.head).subject,
                                is_past ? ", which alone is past the threshold" : ""));
  }
  return fmt::format(" The largest {} {}.", parts.size() == 1 ? "step is" : "steps are",
                     join(parts, "; "));
}

void report_location(Location found, const Result& whole, Bisection& bisection, Report& report) {
  report.summary = summary_of(found, whole);
  report.choice = fmt::format("from {:.10} to {:.10}, {}", report.sources.base.commit,
                              report.sources.head.commit, change_of(whole));
  bisection.culprit = found.culprit;
  for (std::size_t i = 1; i < found.range.size(); ++i)
    bisection.suspects.push_back(found.range[i].id);
  if (!found.evidence.has_figure) return;
  Report& evidence = found.evidence.report;
  report.sources = evidence.sources;
  report.results = std::move(evidence.results);
  report.results.front().outcome = Outcome::fail;
  report.results.front().notes.emplace_back("In the search, the limit is half of the loss.");
  report.scaling.clear();
  report.remarks.add(evidence.remarks);
}

void bisect(const BisectRequest& request, Session& session, Report& report) {
  report.seed = request.measuring.seed;
  const git::Repository repository = session.repository();
  Setup setup = load_setup_to_run(request.measuring);
  report.policy = setup.policy.name;
  const git::Commit good = repository.resolve(request.good);
  const git::Commit bad = repository.resolve(request.bad);
  report.sources = {{request.good, good.id, good.subject}, {request.bad, bad.id, bad.subject}};
  const std::vector<git::Commit> line = line_of_commits(repository, good, bad);
  Bisection& bisection = report.bisection.emplace();

  session.progress.step(
      fmt::format("confirming the regression over {}", count_of(line.size() - 1, "commit")));
  setup.policy = for_changes_alone(setup.policy);
  Pair ends = pair_of(repository, request.measuring, setup,
                      {contents_of(repository, good), contents_of(repository, bad)});
  const git::Snapshot& overlay = ends.contents.head.files;
  edit_percentages(ends.setup.policy, "threshold", &policy::Rule::threshold,
                   [](double whole) { return whole / 2; });
  const Judged judged = compare_pair(repository, request.measuring, ends, session);
  judged.add_to(report);
  const std::vector<Series>& suite = judged.series;
  apply_whole_thresholds(suite, setup.policy, report);
  if (report.verdict == Outcome::pass)
    report.summary = "No regression was found, so there is nothing to bisect.";
  if (report.verdict != Outcome::fail) return;

  const std::size_t place = worst_regression(report.results);
  const Result whole = report.results[place];
  if (!whole.change)
    throw Error(fmt::format("{} of {} is 0 on GOOD, so its loss has no size to halve", whole.metric,
                            quote(whole.benchmark)),
                "use 'git bisect run perfgate compare GOOD HEAD'");
  if (std::ranges::any_of(report.results, [&](const Result& result) {
        return result.outcome == Outcome::fail && result.benchmark != whole.benchmark;
      }))
    report.remarks.notices.emplace_back(
        "Other benchmarks regressed too, by less. Bisect one of them with --filter.");

  const Direction better = whole.better.value_or(Direction::lower);
  const Subject& target = suite[place].subject;
  Prober prober{repository, request.measuring, setup,          overlay, target,
                better,     session,           bisection.steps};
  const double loss = loss_in(*whole.change, whole);
  const Location found = locate_loss(repository, prober, good, line, loss);
  report_location(found, whole, bisection, report);
  if (found.culprit != Culprit::spread) return;
  constexpr double share_of_a_large_step = 0.15;
  bisection.largest =
      largest_steps(repository, prober, found.range,
                    std::min(std::log1p(whole.threshold), share_of_a_large_step * loss));
  report.summary += summary_of(bisection.largest, whole, repository);
}

}  // namespace

Answer run(const BisectRequest& request, Session& session) {
  return attempt(session.heading, [&](Report& report) { bisect(request, session, report); });
}

}  // namespace perfgate::app
