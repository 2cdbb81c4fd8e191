#include "gate/noise.hpp"

#include <algorithm>

#include "gate/failures.hpp"
#include "gate/pipeline.hpp"
#include "gate/revisions.hpp"
#include "gate/setup.hpp"
#include "policy/sensitivity.hpp"
#include "policy/suite.hpp"

namespace perfgate::gate {
namespace {

using policy::Rule;

constexpr double sampling_seconds = 10;
constexpr std::size_t fewest_runs = 10;

policy::Policy with_override(policy::Policy policy, std::function<void(Rule&)> change) {
  policy.layers.push_back({.settings = {{.apply = std::move(change)}}});
  return policy;
}

// With no threshold nothing settles, so the sampling runs its time, under the schedule that a
// comparison would get.
void sample_for_a_while(Rule& rule) {
  const bool paired =
      rule.method == policy::Method::automatic || rule.method == policy::Method::paired;
  if (rule.schedule == policy::Schedule::automatic && (rule.runs || !paired)) {
    rule.schedule = policy::Schedule::interleaved;
  }
  rule.method = policy::Method::paired;
  rule.threshold = 0;
  rule.better = rule.better.value_or(Direction::lower);
  rule.min_change = rule.max = rule.min = std::nullopt;
  rule.runs.reset();
  rule.min_runs = std::min(rule.min_runs, fewest_runs);
  rule.max_runs = std::max(rule.max_runs, fewest_runs);
  rule.time_limit = std::min(rule.time_limit, sampling_seconds);
}

void never_fail(Rule& rule) {
  rule.action = Action::warn;
  rule.better = rule.better.value_or(Direction::lower);
  rule.max = rule.min = std::nullopt;
  rule.on_base_error = policy::Severity::fail;
}

}  // namespace

void measure_noise(const Request& request, Progress& progress, Comparison& comparison) {
  const git::Repository repository(fs::current_path());
  const Setup setup = load_setup_to_run(request);
  comparison.policy = setup.policy.name;
  const Revisions revisions = choose_one_revision(repository, request);
  comparison.sources = revisions.sources;

  const auto conclude = [&](const std::vector<measure::Measured>& all) {
    std::vector<Series> suite;
    for (const measure::Measured& measured : all) {
      for (Series& series : explain_failures(measured, {}, setup.policy)) {
        if (series.fault || request.measuring.selection.picks(series.subject))
          suite.push_back(std::move(series));
      }
    }
    policy::judge_suite(suite, with_override(setup.policy, never_fail), {}, comparison);
    for (std::size_t i = 0; i < suite.size(); ++i) {
      Result& result = comparison.results[i];
      result.noise =
          policy::sensitivity(suite[i], setup.policy.rule_for(suite[i].subject), suite.size());
      result.notes = suite[i].notes;
    }
  };
  build_and_measure({request, project_of(setup.plan, repository.root()), revisions.files,
                     setup.plan.benchmarks, with_override(setup.policy, sample_for_a_while)},
                    progress, comparison, conclude);
}

}  // namespace perfgate::gate
