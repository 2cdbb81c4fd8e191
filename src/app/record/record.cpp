#include "app/record/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "app/record/recorder.hpp"
#include "app/setup/revisions.hpp"
#include "history/trends.hpp"
#include "os/signals.hpp"

namespace perfgate::app {
namespace {

// Tests by paired runs the steps that this machine's trends have in `line`, after its first commit.
class StepTester {
 public:
  StepTester(const git::Repository& repository, const RecordRequest& request,
             const history::Store& store, Recorder& recorder, const std::vector<git::Commit>& line)
      : repository_(repository), request_(request), store_(store), recorder_(recorder) {
    for (std::size_t i = 1; i < line.size(); ++i) range_.insert(line[i].id);
  }

  // Returns a sentence on how they stand, after a space, or nothing if there are none.
  std::string run(Report& report) {
    while (test_the_next_pair(report)) os::throw_if_interrupted();
    std::size_t confirmed = 0;
    std::size_t open = 0;
    std::size_t refuted = 0;
    for (const Trend& trend : own_trends()) {
      for (const ChangePoint& step : trend.change_points)
        (step.is_confirmed ? confirmed : open) += is_in_range(trend, step);
      for (const ChangePoint& step : trend.refuted) refuted += is_in_range(trend, step);
    }
    if (confirmed + open + refuted == 0) return "";
    return fmt::format(
        " Steps in this range: {} confirmed, {} refuted by paired runs, and {} still open.",
        confirmed, refuted, open);
  }

 private:
  using Ids = std::pair<std::string, std::string>;

  [[nodiscard]] std::size_t is_in_range(const Trend& trend, const ChangePoint& step) const {
    return range_.count(trend.points[step.index].commit.id);
  }

  [[nodiscard]] std::vector<Trend> own_trends() const {
    constexpr std::size_t last_commits = 10'000;
    std::vector<Trend> trends =
        history::read_trends(store_, request_.measuring.rules.selection.globs, last_commits);
    std::erase_if(trends, [&](const Trend& trend) { return !recorder_.measures(trend); });
    return trends;
  }

  // One run serves all the trends that want that pair. False if none wants any.
  bool test_the_next_pair(Report& report) {
    const std::vector<Trend> trends = own_trends();
    std::optional<Ids> chosen;
    std::vector<std::pair<const Trend*, double>> steps;
    for (const Trend& trend : trends) {
      for (const ChangePoint& step : trend.change_points) {
        if (step.is_confirmed || is_in_range(trend, step) == 0) continue;
        for (const std::size_t point : step.untested) {
          const Ids ids{trend.points[point - 1].commit.id, trend.points[point].commit.id};
          if (ids != chosen.value_or(ids) ||
              !tried_.emplace(ids, trend.benchmark, trend.metric).second)
            continue;
          chosen = ids;
          steps.emplace_back(&trend, step.size().value_or(0));
        }
      }
    }
    if (!chosen) return false;
    try {
      recorder_.test_steps(
          {repository_.resolve(chosen->first), repository_.resolve(chosen->second)}, steps);
    } catch (const Error& error) {
      add_once(report.remarks.notices, fmt::format("A step at {:.10} could not be tested: {}.",
                                                   chosen->second, error.problem().cause));
    }
    return true;
  }

  const git::Repository& repository_;
  const RecordRequest& request_;
  const history::Store& store_;
  Recorder& recorder_;
  std::set<std::string> range_;
  std::set<std::tuple<Ids, std::string, std::string>> tried_;  // With a benchmark and a metric.
};

void record_range(const git::Repository& repository, const RecordRequest& request,
                  history::Store& store, const Sides<std::string>& ends, Session& session,
                  Report& report) {
  const git::Commit last = repository.resolve(ends.head);
  const std::vector<git::Commit> line =
      line_of_commits(repository, repository.resolve(ends.base), last);
  const git::Snapshot overlay = repository.files_of(last);
  Recorder recorder(repository, request, store, overlay, session);
  const Report blank = report;
  std::vector<std::string> failures;
  std::size_t skipped = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {
    os::throw_if_interrupted();
    Report run = blank;
    run.started = utc_time(std::time(nullptr));
    const std::size_t back = line.size() - 1 - i;
    const Source source{back == 0 ? ends.head : fmt::format("{}~{}", ends.head, back), line[i].id,
                        line[i].subject};
    if (recorder.has_stored(source)) {
      ++skipped;
      continue;
    }
    recorder.record(line[i - 1], source, run);
    const auto failed = std::ranges::find_if(
        run.results, [](const Result& result) { return result.fault.has_value(); });
    if (failed != run.results.end())
      failures.push_back(
          fmt::format("At {:.10}: {}", line[i].id, failed->fault.value_or(Fault()).problem.cause));
    report = std::move(run);
  }
  report.verdict = failures.empty() ? Outcome::pass : Outcome::error;
  for (const std::string& failure : failures) report.remarks.warn({WarningKind::other, failure});
  report.summary = fmt::format("Recorded {}; {} stored already, and {} not measured in full.",
                               count_of(line.size() - 1 - skipped - failures.size(), "commit"),
                               skipped, failures.size());
  if (request.storing.run_type != RunType::under_review)
    report.summary += StepTester(repository, request, store, recorder, line).run(report);
}

}  // namespace

Answer run(const RecordRequest& request, Session& session) {
  return attempt(session.heading, [&](Report& report) {
    report.seed = request.measuring.seed;
    history::Store store(request.storing.history, history::Store::Use::write);
    const git::Repository repository = session.repository();
    const std::string name = request.revision.empty() ? "HEAD" : request.revision;
    if (const auto range = range_in(name)) {
      if (range->from_merge_base || name.starts_with(".."))
        throw Error(quote(name) + " is no range to record",
                    "write A..B, with two dots and the older commit first");
      return record_range(repository, request, store, range->ends, session, report);
    }
    const git::Commit commit = repository.resolve(name);
    const git::Snapshot files = repository.files_of(commit);
    if (request.revision.empty() && repository.working_files(git::Untracked::left_out) != files)
      report.remarks.notices.emplace_back("The commit was measured, without your edits.");
    Recorder(repository, request, store, files, session)
        .record(request.paired ? repository.resolve(commit.id + "^") : git::Commit(),
                {name, commit.id, commit.subject}, report);
    if (report.verdict == Outcome::pass)
      report.summary = fmt::format("Recorded {} of {:.10}.",
                                   count_of(report.results.size(), "result"), commit.id);
  });
}

}  // namespace perfgate::app
