#include "gate/pipeline.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "gate/secrets.hpp"

namespace perfgate::gate {

workspace::Project project_of(const config::Plan& plan, const fs::path& root,
                              const Request& request, Progress& progress) {
  const fs::path folder = plan.file.empty() ? fs::current_path() : plan.file.parent_path();
  const fs::path inside = path_within(folder, root).value_or(".");
  return {root, inside == "." ? fs::path() : inside, plan.build,
          environment_for_commands(request, progress)};
}

void build_and_measure(const Job& job, Progress& progress, Comparison& comparison,
                       const std::function<void(const std::vector<measure::Measured>&)>& conclude) {
  const Request& request = job.request;
  const workspace::Cache cache(
      request.cache_folder.empty() ? workspace::Cache::usual_folder() : request.cache_folder,
      request.cache_bytes, job.project.checkout);
  const workspace::Workspace workspace(cache, job.project, job.contents, progress);
  for (const auto& note : workspace.notes()) add_once(comparison.notices, note);
  measure::Suite suite(job.benchmarks, workspace, job.policy, request.measuring, progress);
  const auto hand_over = [&] {
    const auto results = suite.results();
    for (const measure::Measured& measured : results) {
      for (const auto& warning : measured.warnings) add_once(comparison.warnings, warning);
      for (const auto& notice : measured.notices) add_once(comparison.notices, notice);
    }
    conclude(results);
  };
  try {
    suite.run();
  } catch (const Interrupted&) {
    try {
      hand_over();
    } catch (const Error&) {
      // The interrupt is the cause to report.
    }
    throw;
  }
  // Concluding may profile a benchmark, which needs what its `setup` left in TMPDIR.
  try {
    hand_over();
  } catch (const Error&) {
    workspace.finish();
    throw;
  }
  workspace.finish();
}

}  // namespace perfgate::gate
