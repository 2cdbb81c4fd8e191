#include "gate/compare.hpp"

#include "gate/failures.hpp"
#include "gate/pipeline.hpp"
#include "gate/revisions.hpp"
#include "gate/setup.hpp"
#include "policy/suite.hpp"
#include "workspace/overlay.hpp"

namespace perfgate::gate {
namespace {

BaseConfig read_base_config(const Request& request, const config::Plan& plan, const fs::path& root,
                            const Sides<git::Snapshot>& files) {
  const auto path = path_within(plan.file, root);
  return path && request.run.empty() ? BaseConfig(files, path->string()) : BaseConfig();
}

void conclude(const std::vector<measure::Measured>& all, const BaseConfig& base_config,
              const Request& request, const Setup& setup, Comparison& comparison) {
  const measure::Selection& selection = request.measuring.selection;
  Names names;
  names.add(setup.plan.benchmarks);
  std::vector<Series> suite;
  for (const measure::Measured& measured : all) {
    if (!measured.fault) std::erase(names.open_groups, measured.benchmark->name);
    for (const Series& series : measured.series) names.subjects.push_back(series.subject);
    for (Series& series : explain_failures(measured, base_config, setup.policy)) {
      // The failure of a whole benchmark may hide names that the filter would pick.
      const bool whole_failure = series.fault && measured.fault;
      if (whole_failure || selection.picks(series.subject)) suite.push_back(std::move(series));
    }
  }
  for (const Subject& subject : base_config.removed_from(setup.plan)) {
    if (!selection.picks(subject)) continue;
    suite.push_back({.subject = subject, .notes = {"Base's config has it, and yours does not."}});
  }
  policy::judge_suite(suite, setup.policy, request.accept, comparison);
  setup.check_names(selection, names);
}

}  // namespace

void compare(const Request& request, Progress& progress, Comparison& comparison) {
  const git::Repository repository(fs::current_path());
  const Setup setup = load_setup_to_run(request);
  comparison.policy = setup.policy.name;

  Revisions revisions = choose_revisions(repository, request);
  comparison.sources = revisions.sources;
  Sides<git::Snapshot>& files = revisions.files;
  if (files.base == files.head) {
    comparison.identical = true;
    comparison.verdict = Outcome::pass;
    comparison.notices.emplace_back("The two trees are identical, so nothing was built or run.");
    return;
  }

  const workspace::Project project = project_of(setup.plan, repository.root());
  const BaseConfig base_config = read_base_config(request, setup.plan, repository.root(), files);
  files.base =
      workspace::apply_overlay(std::move(files.base), files.head, project.build, project.folder);
  if (files.base == files.head) {
    comparison.warnings.emplace_back(
        "The overlay covers every file that differs, so both sides are head's code.");
  }

  build_and_measure(
      {request, project, files, setup.plan.benchmarks, setup.policy}, progress, comparison,
      [&](const auto& measured) { conclude(measured, base_config, request, setup, comparison); });
}

}  // namespace perfgate::gate
