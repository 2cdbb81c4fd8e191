#include "app/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "app/pair/pipeline.hpp"
#include "app/pair/run_facts.hpp"
#include "app/setup/policy_edits.hpp"
#include "app/setup/revisions.hpp"
#include "history/store.hpp"
#include "os/signals.hpp"
#include "policy/verdict/judge.hpp"
#include "workspace/overlay.hpp"

namespace perfgate::app {
namespace {

// A hash of what was asked to be measured.
std::string recipe_of(const MeasuringRequest& request, const config::Plan& plan) {
  std::vector<std::string> parts = request.rules.selection.globs;
  for (const std::string& glob : request.rules.selection.excluded) parts.push_back("not " + glob);
  parts.insert(parts.end(), {plan.build.definition, request.build, request.format,
                             request.overrides.count_instructions ? "instructions" : ""});
  for (const config::Benchmark& benchmark : plan.benchmarks)
    parts.insert(parts.end(), {benchmark.name, benchmark.definition});
  return git::hash_text(join(parts, "\n"));
}

class Recorder {
 public:
  Recorder(const git::Repository& repository, const RecordRequest& request, history::Store& store,
           Session& session)
      : repository_(repository),
        request_(request),
        store_(store),
        session_(session),
        setup_(load_setup_to_run(request.measuring)),
        project_(project_of(setup_.plan, repository.root(), request.measuring.pass_env,
                            session.progress)),
        recipe_(recipe_of(request.measuring, setup_.plan)) {
    project_.has_base = false;
    setup_.policy = for_changes_alone(setup_.policy);
    // Just above the default policy, so that any other can overrule it.
    auto& layers = setup_.policy.layers;
    layers.insert(layers.begin() + 1, {.settings = {config::make_setting("min_runs", "10")}});
  }

  [[nodiscard]] bool has_stored(const Source& source) const {
    return store_.has_run_like({.type = request_.storing.run_type.value_or(RunType::rolling),
                                .commits = {.head = {source.commit}},
                                .pool = request_.storing.pool,
                                .recipe = recipe_},
                               session_.heading.machine);
  }

  // `overlay` is the commit that the overlay's files come from.
  void record(const Source& source, const git::Snapshot& overlay, Report& run) {
    const os::Timer timer(session_.host);
    workspace::Contents head = contents_of(repository_, {source.commit});
    RunFacts facts = facts_of_commit(repository_, request_.storing, setup_.plan, source, head);
    head.files =
        workspace::apply_overlay(std::move(head.files), overlay, project_.build, project_.folder);
    // Against itself, a commit has no files that are new or removed.
    const Sides<workspace::Contents> contents{head, head};
    Setup setup = setup_;
    setup.expand(&project_, &contents);

    session_.progress.step(fmt::format("recording {:.10} {}", source.commit, source.subject));
    run.sources.head = source;
    run.policy = setup.policy.name;
    const Measurements measurements = with_every_fault_picked(
        Pipeline(request_.measuring, setup, project_, contents, session_).measure());
    run.add_findings(policy::judge(measurements, setup.policy));
    throw_if_cut_short(measurements);
    if (run.results.empty())
      throw Error("nothing was measured", "check --filter against 'perfgate list'");
    run.seconds = timer.seconds();
    if (run.verdict == Outcome::pass) facts.recipe = recipe_;
    if (std::ranges::any_of(run.results, [](const Result& result) { return !result.fault; }))
      store_.add(facts, run);
  }

 private:
  const git::Repository& repository_;
  const RecordRequest& request_;
  history::Store& store_;
  Session& session_;
  Setup setup_;
  workspace::Project project_;
  std::string recipe_;
};

void record_range(const git::Repository& repository, Recorder& recorder,
                  const Sides<std::string>& ends, Report& report) {
  const git::Commit last = repository.resolve(ends.head);
  const std::vector<git::Commit> line =
      line_of_commits(repository, repository.resolve(ends.base), last);
  const git::Snapshot overlay = repository.files_of(last);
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
    recorder.record(source, overlay, run);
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
}

}  // namespace

Answer run(const RecordRequest& request, Session& session) {
  return attempt(session.heading, [&](Report& report) {
    report.seed = request.measuring.seed;
    history::Store store(request.storing.history, history::Store::Use::write);
    const git::Repository repository = session.repository();
    Recorder recorder(repository, request, store, session);
    const std::string name = request.revision.empty() ? "HEAD" : request.revision;
    if (const auto range = range_in(name)) {
      if (range->from_merge_base || name.starts_with(".."))
        throw Error(quote(name) + " is no range to record",
                    "write A..B, with two dots and the older commit first");
      return record_range(repository, recorder, range->ends, report);
    }
    const git::Commit commit = repository.resolve(name);
    const git::Snapshot files = repository.files_of(commit);
    if (request.revision.empty() && repository.working_files(git::Untracked::left_out) != files)
      report.remarks.notices.emplace_back("The commit was measured, without your edits.");
    recorder.record({name, commit.id, commit.subject}, files, report);
    if (report.verdict == Outcome::pass)
      report.summary = fmt::format("Recorded {} of {:.10}.",
                                   count_of(report.results.size(), "result"), commit.id);
  });
}

}  // namespace perfgate::app
