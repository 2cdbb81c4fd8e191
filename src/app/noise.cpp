#include "app/noise.hpp"

#include "app/pair/pipeline.hpp"
#include "app/setup/revisions.hpp"
#include "policy/evidence/sensitivity.hpp"
#include "policy/verdict/failures.hpp"
#include "policy/verdict/judge.hpp"

namespace perfgate::app {
namespace {

void never_fail(policy::Rule& rule) {
  rule.action = Action::warn;
  rule.better = rule.better.value_or(Direction::lower);
  rule.max = rule.min = std::nullopt;
  rule.on_base_error = policy::Severity::fail;
}

Report judge_noise(const Measurements& measurements, const policy::Policy& policy) {
  policy::Policy lenient = policy;
  lenient.layers.push_back({.settings = {{.apply = never_fail}}});
  lenient.needs_a_gate = false;
  Report report = policy::judge(measurements, lenient);
  auto result = report.results.begin();
  std::deque<Series> altered;
  for (const auto& [series, measured] : policy::series_to_judge(measurements, lenient, altered)) {
    result->noise = policy::sensitivity(*series, policy.rule_for(series->subject));
    result->layouts.reset();
    result++->notes = series->notes;
  }
  return report;
}

}  // namespace

Answer run(const NoiseRequest& request, Session& session) {
  return attempt(session.heading, [&](Report& report) {
    const MeasuringRequest& measuring = request.measuring;
    report.seed = measuring.seed;
    const git::Repository repository = session.repository();
    Setup setup = load_setup_to_run(measuring);
    report.policy = setup.policy.name;
    const Revisions revisions =
        choose_one_revision(repository, request.revision, session.own_files);
    report.sources = revisions.sources;
    const workspace::Project project =
        project_of(setup.plan, repository.root(), measuring.pass_env, session.progress);
    setup.expand(&project, &revisions.contents);
    Pipeline pipeline(measuring, setup, project, revisions.contents, session,
                      {.samples_noise = true});
    report.add_findings(judge_noise(with_every_fault_picked(pipeline.measure()), setup.policy));
  });
}

}  // namespace perfgate::app
