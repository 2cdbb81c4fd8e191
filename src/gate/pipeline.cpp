#include "gate/pipeline.hpp"

#include <deque>
#include <set>

#include "gate/runners.hpp"
#include "gate/secrets.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workspace/inputs.hpp"

namespace perfgate::gate {
namespace {

// One for each variant that is wanted. In order of name, so that two gates cannot deadlock.
std::vector<workspace::Project> projects_to_build(const Job& job, bool uses_slurm) {
  std::set<std::string> wanted;
  for (const config::Benchmark& benchmark : job.setup.expanded.benchmarks) {
    if (job.request.measuring.selection.may_pick(benchmark)) wanted.insert(benchmark.variant);
  }
  std::vector<workspace::Project> projects;
  for (const std::string& name : wanted) {
    workspace::Project& project = projects.emplace_back(job.project);
    project.resumes = job.request.resume && uses_slurm;
    for (const config::Build& build : job.setup.plan.variants) {
      if (build.variant == name) project.build = build;
    }
  }
  return projects;
}

}  // namespace

workspace::Project project_of(const config::Plan& plan, const fs::path& root,
                              const Request& request, Progress& progress) {
  const fs::path folder = plan.file.empty() ? fs::current_path() : plan.file.parent_path();
  const fs::path inside = path_within(folder, root).value_or(".");
  return {root, inside == "." ? fs::path() : inside, plan.build,
          environment_for_commands(request, progress)};
}

void build_and_measure(const Job& job, Progress& progress, Report& report,
                       const std::function<void(const std::vector<measure::Measured>&)>& conclude) {
  const Request& request = job.request;
  const workspace::Cache cache(
      request.cache_folder.empty() ? workspace::Cache::usual_folder() : request.cache_folder,
      request.cache_bytes, job.project.checkout);
  Runners runners(job, cache.builds().parent_path(), progress);
  const std::vector<workspace::Project> projects = projects_to_build(job, runners.uses_slurm());
  std::deque<workspace::Lease> leases;
  workspace::Workspaces workspaces;
  for (const workspace::Project& project : projects) {
    const workspace::Lease& lease = leases.emplace_back(cache, project, job.contents, progress);
    for (const auto& note : lease.notes()) add_once(report.remarks.notices, note);
    const workspace::Workspace& built = workspaces[project.build.variant] = lease.workspace();
    for (const Side side : both_sides) {
      for (const Side from : both_sides)
        workspace::place_inputs(job.setup.expanded.inputs[from],
                                job.setup.expanded.stale_inputs[from], name_of(from),
                                built.tree(side).site, progress);
    }
  }
  for (const auto& notice : job.setup.notices()) report.remarks.notices.push_back(notice);
  if (request.resume && !runners.uses_slurm())
    report.remarks.notices.emplace_back(
        "--resume is for jobs on Slurm, so all was measured afresh.");
  const auto finish = [&] {
    for (const workspace::Lease& lease : leases) lease.finish();
  };
  const auto hand_over = [&] {
    const auto results = runners.results();
    for (const measure::Measured& measured : results) {
      for (const auto& warning : measured.warnings) add_once(report.remarks.warnings, warning);
      for (const auto& notice : measured.notices) add_once(report.remarks.notices, notice);
    }
    conclude(results);
  };
  try {
    runners.run(workspaces);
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
    finish();
    throw;
  }
  finish();
}

}  // namespace perfgate::gate
