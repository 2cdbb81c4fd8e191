#include "gate/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "config/policy/load_policy.hpp"
#include "gate/line_of_commits.hpp"
#include "gate/pipeline.hpp"
#include "gate/policy_edits.hpp"
#include "gate/run_facts.hpp"
#include "gate/scaling.hpp"
#include "measure/geomean.hpp"
#include "os/signals.hpp"
#include "policy/judge.hpp"
#include "util/error.hpp"
#include "util/stopwatch.hpp"
#include "util/text.hpp"
#include "workspace/overlay.hpp"

namespace perfgate::gate {
namespace {

// There is no base, so its fault is none.
std::vector<Series> series_of_head(const std::vector<measure::Measured>& all) {
  std::vector<Series> suite;
  std::map<std::string, std::pair<const config::Benchmark*, std::vector<Series>>> corpora;
  for (const measure::Measured& measured : all) {
    const config::Benchmark& benchmark = *measured.benchmark;
    const bool failed = measured.fault && measured.fault->side == Side::head;
    if (failed) suite.push_back({.subject = benchmark.main_subject(), .fault = measured.fault});
    auto* const corpus = benchmark.is_in_corpus ? &corpora[benchmark.entry] : nullptr;
    for (Series series : failed ? std::vector<Series>() : measured.series) {
      if (series.fault && series.fault->side == Side::base) series.fault.reset();
      if (!series.fault && series.values.head.empty()) continue;
      suite.push_back(series);
      if (corpus == nullptr) continue;
      series.values.base = series.values.head;
      corpus->second.push_back(std::move(series));
      if (corpus->first == nullptr) corpus->first = &benchmark;
    }
  }
  for (const auto& [entry, corpus] : corpora) {
    // A mean of fewer files would look like a step.
    if (corpus.first == nullptr ||
        std::any_of(suite.begin(), suite.end(), [&, &name = entry](const Series& series) {
          return series.fault && series.subject.benchmark.starts_with(name + "/");
        }))
      continue;
    std::vector<const Series*> parts;
    for (const Series& series : corpus.second) parts.push_back(&series);
    for (Series& mean : measure::geometric_means(*corpus.first, parts)) {
      mean.values.base.clear();
      suite.push_back(std::move(mean));
    }
  }
  return suite;
}

class Recorder {
 public:
  Recorder(const git::Repository& repository, const Request& request, const Keeper& keeper,
           Progress& progress)
      : repository_(repository),
        request_(request),
        keeper_(keeper),
        progress_(progress),
        setup_(load_setup_to_run(request)),
        project_(project_of(setup_.plan, repository.root(), request, progress)) {
    project_.head_only = true;
    setup_.policy = for_changes_alone(setup_.policy);
    // Just above the default policy, so that any other can overrule it.
    auto& layers = setup_.policy.layers;
    layers.insert(layers.begin() + 1, {.settings = {config::make_setting("min_runs", "10")}});
  }

  // False if `skips_stored`, and it is. `overlay` is the commit that the overlay's files come from.
  bool record(const Source& source, const git::Snapshot& overlay, bool skips_stored,
              Report& run) const {
    const Stopwatch watch;
    workspace::Contents head = contents_of(repository_, {source.commit});
    RunFacts facts = facts_of_commit(repository_, request_, setup_.plan, source, head);
    facts.recipe = recipe();
    if (skips_stored && keeper_.has_run_like(facts)) return false;
    head.files =
        workspace::apply_overlay(std::move(head.files), overlay, project_.build, project_.folder);
    Sides<workspace::Contents> contents{head, head};
    Setup setup = setup_;
    setup.expand(request_.measuring.selection, &project_, &contents);

    progress_.step(fmt::format("recording {:.10} {}", source.commit, source.subject));
    run.sources.head = source;
    run.policy = setup.policy.name;
    contents.base = {};
    build_and_measure({request_, project_, contents, setup}, progress_, run,
                      [&](const auto& all) { summarise(all, run); });
    run.seconds = watch.seconds();
    const bool has_values = std::any_of(run.results.begin(), run.results.end(),
                                        [](const Result& result) { return !result.fault; });
    if (run.verdict != Outcome::pass) facts.recipe.clear();
    if (has_values) keeper_.store(facts, run);
    if (run.results.empty())
      throw Error("nothing was measured", "check --filter against 'perfgate list'");
    return true;
  }

 private:
  [[nodiscard]] std::string recipe() const {
    std::vector<std::string> parts = request_.measuring.selection.globs;
    parts.insert(parts.end(), {setup_.plan.build.definition, request_.build, request_.format,
                               request_.count_instructions ? "instructions" : ""});
    for (const config::Benchmark& benchmark : setup_.plan.benchmarks)
      parts.insert(parts.end(), {benchmark.name, benchmark.definition});
    return git::hash_text(join(parts, "\n"));
  }

  void summarise(const std::vector<measure::Measured>& all, Report& run) const {
    std::vector<Series> suite = series_of_head(all);
    std::erase_if(suite, [&](const Series& series) {
      return !series.fault && !request_.measuring.selection.picks(series.subject);
    });
    run.verdict = Outcome::pass;
    for (const Series& series : suite) {
      Result& result = run.results.emplace_back(
          policy::judge(series, setup_.policy.rule_for(series.subject), 1));
      if (!result.fault) result.verdict = Verdict::ok;
      run.verdict = std::max(run.verdict, result.outcome);
    }
    place_results(all, suite, run);
  }

  const git::Repository& repository_;
  const Request& request_;
  const Keeper& keeper_;
  Progress& progress_;
  Setup setup_;
  workspace::Project project_;
};

void record_range(const git::Repository& repository, const Recorder& recorder,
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
    if (!recorder.record(source, overlay, true, run)) {
      ++skipped;
      continue;
    }
    const auto failed = std::find_if(run.results.begin(), run.results.end(),
                                     [](const Result& result) { return result.fault; });
    if (failed != run.results.end())
      failures.push_back(fmt::format("At {:.10}: {}", line[i].id,
                                     first_line(failed->fault.value_or(Fault()).message)));
    report = std::move(run);
  }
  report.verdict = failures.empty() ? Outcome::pass : Outcome::error;
  report.remarks.warnings.insert(report.remarks.warnings.end(), failures.begin(), failures.end());
  report.summary = fmt::format("Recorded {}; {} stored already, and {} not measured in full.",
                               count_of(line.size() - 1 - skipped - failures.size(), "commit"),
                               skipped, failures.size());
}

}  // namespace

void record(const Request& request, const Keeper& keeper, Progress& progress, Report& report) {
  const git::Repository repository(fs::current_path(), request.access(), progress);
  const Recorder recorder(repository, request, keeper, progress);
  const std::string name = request.names.head.empty() ? "HEAD" : request.names.head;
  if (const auto dots = name.find(".."); dots != std::string::npos) {
    const std::string last = name.substr(dots + 2);
    if (dots == 0 || last.starts_with('.'))
      throw Error(quote(name) + " is no range to record",
                  "write A..B, with two dots and the older commit first");
    return record_range(repository, recorder, {name.substr(0, dots), last.empty() ? "HEAD" : last},
                        report);
  }
  const git::Commit commit = repository.resolve(name);
  const git::Snapshot files = repository.files_of(commit);
  if (request.names.head.empty() && repository.working_files(git::Untracked::left_out) != files)
    report.remarks.notices.emplace_back("The commit was measured, without your edits.");
  recorder.record({name, commit.id, commit.subject}, files, false, report);
  if (report.verdict == Outcome::pass)
    report.summary =
        fmt::format("Recorded {} of {:.10}.", count_of(report.results.size(), "result"), commit.id);
}

}  // namespace perfgate::gate
