#include "gate/noise.hpp"

#include "gate/failures.hpp"
#include "gate/pipeline.hpp"
#include "gate/revisions.hpp"
#include "gate/setup.hpp"
#include "policy/evidence/sensitivity.hpp"
#include "policy/suite.hpp"

namespace perfgate::gate {
namespace {

using policy::Rule;

void never_fail(Rule& rule) {
  rule.action = Action::warn;
  rule.better = rule.better.value_or(Direction::lower);
  rule.max = rule.min = std::nullopt;
  rule.on_base_error = policy::Severity::fail;
}

}  // namespace

void measure_noise(const Request& request, Progress& progress, Report& report) {
  const git::Repository repository(fs::current_path(), request.access(), progress);
  Setup setup = load_setup_to_run(request);
  report.policy = setup.policy.name;
  const Revisions revisions = choose_one_revision(repository, request);
  report.sources = revisions.sources;

  policy::Policy lenient = setup.policy;
  lenient.layers.push_back({.settings = {{.apply = never_fail}}});
  const auto conclude = [&](const std::vector<measure::Measured>& all) {
    std::vector<Series> suite;
    for (const measure::Measured& measured : all) {
      for (Series& series : explain_failures(measured, {}, setup.policy)) {
        if (series.fault || request.measuring.selection.picks(series.subject))
          suite.push_back(std::move(series));
      }
    }
    policy::judge_suite(suite, lenient, {}, report);
    for (std::size_t i = 0; i < suite.size(); ++i) {
      Result& result = report.results[i];
      result.noise =
          policy::sensitivity(suite[i], setup.policy.rule_for(suite[i].subject), suite.size());
      result.notes = suite[i].notes;
    }
  };
  Request sampling = request;
  sampling.measuring.sample_noise = true;
  const workspace::Project project = project_of(setup.plan, repository.root(), request, progress);
  setup.expand(request.measuring.selection, &project, &revisions.contents);
  build_and_measure({sampling, project, revisions.contents, setup}, progress, report, conclude);
}

}  // namespace perfgate::gate
