#include "app/record/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "app/record/step_tests.hpp"
#include "app/setup/revisions.hpp"
#include "os/signals.hpp"

namespace perfgate::app {
namespace {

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
    report.summary += test_steps_in(line, repository, request, store, recorder, report);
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
