#include "app/record/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "app/pair/pair.hpp"
#include "app/pair/pipeline.hpp"
#include "app/pair/run_facts.hpp"
#include "app/setup/policy_edits.hpp"
#include "policy/verdict/judge.hpp"
#include "workspace/overlay/overlay.hpp"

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

bool has_a_figure(const Report& run) {
  return std::ranges::any_of(run.results, history::belongs_in_a_trend);
}

}  // namespace

Recorder::Recorder(const git::Repository& repository, const RecordRequest& request,
                   history::Store& store, const git::Snapshot& overlay, Session& session)
    : repository_(repository),
      request_(request),
      store_(store),
      overlay_(overlay),
      session_(session),
      setup_(load_setup_to_run(request.measuring)),
      project_(
          project_of(setup_.plan, repository.root(), request.measuring.pass_env, session.progress)),
      recipe_(recipe_of(request.measuring, setup_.plan) + (request.paired ? " paired" : "")) {
  project_.has_base = false;
  setup_.policy = for_changes_alone(setup_.policy);
  // Just above the default policy, so that any other can overrule it.
  auto& layers = setup_.policy.layers;
  layers.insert(layers.begin() + 1, {.settings = {config::make_setting("min_runs", "10")}});
}

bool Recorder::has_stored(const Source& source) const {
  return store_.has_run_like({.type = request_.storing.run_type.value_or(RunType::rolling),
                              .commits = {.head = {source.commit}},
                              .pool = request_.storing.pool,
                              .recipe = recipe_},
                             session_.heading.machine);
}

bool Recorder::measures(const Trend& trend) const {
  if (!trend.machine || trend.pool != request_.storing.pool ||
      setup_.selection.excludes({trend.benchmark}))
    return false;
  const bool is_of_here = history::is_same_hardware(*trend.machine, session_.heading.machine);
  return std::ranges::any_of(setup_.plan.benchmarks, [&](const config::Benchmark& benchmark) {
    return (trend.benchmark + "/").starts_with(benchmark.name + "/") &&
           (is_of_here || benchmark.allocation);
  });
}

void Recorder::record(const git::Commit& before, const Source& source, Report& run) {
  const os::Timer timer(session_.host);
  const workspace::Contents head = contents_of(repository_, {source.commit});
  RunFacts facts = facts_of_commit(repository_, request_.storing, setup_.plan, source, head);
  session_.progress.step(fmt::format("recording {:.10} {}", source.commit, source.subject));
  run.sources.head = source;
  run.policy = setup_.policy.name;
  if (request_.paired) {
    measure_paired(before, head, setup_, facts, run);
  } else {
    measure_alone(head, run);
  }
  if (run.results.empty())
    throw Error("nothing was measured", "check --filter against 'perfgate list'");
  run.seconds = timer.seconds();
  if (run.verdict == Outcome::pass) facts.recipe = recipe_;
  if (has_a_figure(run)) store_.add(facts, run);
}

void Recorder::test_steps(const Sides<git::Commit>& commits,
                          const std::vector<std::pair<const Trend*, double>>& steps) {
  Setup setup = setup_;
  setup.selection.globs.clear();
  setup.policy.layers.push_back({.settings = {config::make_setting("action", "ignore")}});
  for (const auto& [trend, size] : steps) {
    add_once(setup.selection.globs, glob_for(trend->benchmark));
    setup.policy.layers.push_back(
        {.match = glob_for(trend->benchmark),
         .metric = glob_for(trend->metric),
         .settings = {config::make_setting("action", "fail"), config::make_setting("overtime", "1"),
                      percentage_setting("threshold", std::abs(size) / 2)},
         .is_flag = true});
  }
  const auto& [base, head] = commits;
  session_.progress.step(fmt::format("testing a step: {:.10} against {:.10}", head.id, base.id));
  Report run = session_.heading;
  run.started = utc_time(std::time(nullptr));
  run.sources.head = {head.id, head.id, head.subject};
  const workspace::Contents contents = contents_of(repository_, head);
  RunFacts facts =
      facts_of_commit(repository_, request_.storing, setup_.plan, run.sources.head, contents);
  facts.recipe = confirming_recipe;
  measure_paired(base, contents, std::move(setup), facts, run);
  if (has_a_figure(run)) store_.add(facts, run);
}

void Recorder::measure_alone(const workspace::Contents& head, Report& run) {
  // Against itself, a commit has no files that are new or removed.
  Sides<workspace::Contents> contents{head, head};
  contents.base.files = contents.head.files = workspace::apply_overlay(
      head.files, overlay_,
      workspace::overlaid_files(head.files, overlay_, project_.build, project_.folder));
  Setup setup = setup_;
  setup.policy.needs_a_gate = false;
  setup.expand(&project_, &contents);
  const Measurements measurements = with_every_fault_picked(
      Pipeline(request_.measuring, setup, project_, contents, session_).measure());
  run.add_findings(policy::judge(measurements, setup.policy));
  throw_if_cut_short(measurements);
}

// A regression is what the history is there to show, and fails nothing here.
void Recorder::measure_paired(const git::Commit& base, const workspace::Contents& head, Setup setup,
                              RunFacts& facts, Report& run) {
  run.sources.base = {base.id, base.id, base.subject};
  facts.commits.base = repository_.facts_of(base.id);
  MeasuringRequest measuring = request_.measuring;
  measuring.measure_all = true;
  setup.policy.needs_a_gate = false;
  compare_pair(repository_, measuring,
               {{contents_of(repository_, base), head}, std::move(setup), {}, &overlay_}, session_)
      .add_to(run);
  run.verdict = run.problem ? Outcome::error : Outcome::pass;
  for (Result& result : run.results) {
    result.outcome = result.fault ? Outcome::error : Outcome::pass;
    run.verdict = std::max(run.verdict, result.outcome);
  }
}

}  // namespace perfgate::app
