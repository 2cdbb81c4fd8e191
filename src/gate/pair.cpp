#include "gate/pair.hpp"

#include <set>

#include "gate/acceptances.hpp"
#include "gate/causes.hpp"
#include "gate/failures.hpp"
#include "gate/pipeline.hpp"
#include "gate/scaling.hpp"
#include "os/signals.hpp"
#include "util/text.hpp"
#include "workspace/overlay.hpp"

namespace perfgate::gate {
namespace {

std::vector<Series> series_to_judge(const std::vector<measure::Measured>& all,
                                    const BaseConfig& base_config, const Request& request,
                                    const Setup& setup, Names& names) {
  const measure::Selection& selection = request.measuring.selection;
  names.add(setup.expanded.benchmarks);
  std::set<std::string> closed;
  std::vector<Series> suite;
  for (const measure::Measured& measured : all) {
    const config::Benchmark& benchmark = *measured.benchmark;
    if (!measured.fault) closed.insert(benchmark.name);
    if (benchmark.harness && (measured.fault || !selection.globs.empty() || os::interrupted()))
      add_once(names.partial_groups, benchmark.name);
    if (benchmark.harness_case && measured.fault)
      names.subjects.push_back(benchmark.main_subject());
    for (const Series& series : measured.series) names.subjects.push_back(series.subject);
    for (Series& series : explain_failures(measured, base_config, setup.policy)) {
      // The failure of a whole benchmark may hide names that the filter would pick.
      const bool whole_failure = series.fault && measured.fault;
      if (whole_failure || selection.picks(series.subject)) suite.push_back(std::move(series));
    }
  }
  std::erase_if(names.open_groups, [&](const std::string& name) { return closed.contains(name); });
  for (const Subject& subject : setup.expanded.removed) {
    names.subjects.push_back(subject);
    if (selection.picks(subject))
      suite.push_back({.subject = subject, .notes = {"Base has it, and head does not."}});
  }
  for (const Subject& subject : base_config.removed_from(setup.plan)) {
    if (!selection.picks(subject)) continue;
    suite.push_back({.subject = subject, .notes = {"Base's config has it, and yours does not."}});
  }
  return suite;
}

// Trailers are read only if they could matter, as a shallow clone has to fetch their commits.
void judge_change(const std::vector<Series>& suite, const git::Repository& repository,
                  const Request& request, const Setup& setup, Report& report) {
  auto accepted = accepted_by_flags(request.accept);
  policy::judge_suite(suite, setup.policy, accepted, report);
  if (report.verdict == Outcome::pass || os::interrupted()) return;

  const auto by_trailers = accepted_by_trailers(repository, suite, report);
  if (by_trailers.empty()) return;
  accepted.insert(accepted.end(), by_trailers.begin(), by_trailers.end());
  report.results.clear();
  report.problem.reset();
  policy::judge_suite(suite, setup.policy, accepted, report);
}

}  // namespace

Pair pair_of(const git::Repository& repository, const Request& request, Setup setup,
             Sides<workspace::Contents> contents) {
  BaseConfig base_config;
  if (request.run.empty())
    base_config = {committed_configs(contents, repository.root(), request, setup.plan), setup.plan};
  return {std::move(contents), std::move(setup), std::move(base_config)};
}

std::vector<Series> compare_pair(const git::Repository& repository, const Request& request,
                                 Pair pair, Progress& progress, Report& report) {
  Setup& setup = pair.setup;
  const workspace::Project project = project_of(setup.plan, repository.root(), request, progress);
  git::Snapshot& base = pair.contents.base.files;
  git::Snapshot& head = pair.contents.head.files;
  if (pair.overlay != nullptr)
    head = workspace::apply_overlay(std::move(head), *pair.overlay, project.build, project.folder);
  base = workspace::apply_overlay(std::move(base), head, project.build, project.folder);
  if (base == head && !project.build.overlay.empty()) {
    report.remarks.warnings.emplace_back(
        "The overlay covers every file that differs, so both sides are head's code.");
  }
  setup.expand(request.measuring.selection, &project, &pair.contents);

  std::vector<Series> suite;
  const auto conclude = [&](const std::vector<measure::Measured>& measured) {
    Names names;
    suite = series_to_judge(measured, pair.base_config, request, setup, names);
    if (pair.accepts) {
      judge_change(suite, repository, request, setup, report);
    } else {
      policy::judge_suite(suite, setup.policy, {}, report);
    }
    place_results(measured, suite, report);
    setup.check_names(request.measuring.selection, names);
    add_causes(measured, suite, request.explain && !os::interrupted(), progress, report);
  };
  build_and_measure({request, project, pair.contents, setup}, progress, report, conclude);
  return suite;
}

}  // namespace perfgate::gate
