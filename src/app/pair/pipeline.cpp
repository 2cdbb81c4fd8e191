#include "app/pair/pipeline.hpp"

#include <algorithm>
#include <set>

#include "os/signals.hpp"
#include "workspace/inputs.hpp"

namespace perfgate::app {

Pipeline::Pipeline(const MeasuringRequest& request, const Setup& setup,
                   const workspace::Project& project, const Sides<workspace::Contents>& contents,
                   Session& session, const Scope& scope)
    : cache_(cache_of(request, project.checkout)),
      share_(scope.benchmarks ? Share{policy::Deal(), setup.picked()} : setup.share()) {
  if (scope.benchmarks)
    std::erase_if(share_.benchmarks,
                  [&](const auto* each) { return !scope.benchmarks->contains(each->name); });
  const std::vector<const config::Benchmark*>& picked = share_.benchmarks;
  schedule::Options options = options_of(request, setup);
  options.sample_noise = scope.samples_noise;
  options.measure_all = options.measure_all || scope.samples_noise;
  options.selection.done = scope.done;
  if (options.budget) options.budget = std::max(*options.budget - scope.seconds_spent, 0.0);
  executor_ =
      execute::executor_for({setup.plan, picked, setup.policy, options, request.overrides,
                             project.has_base, session.host, session.progress, &share_.deal},
                            {project.environment, cache_.builds().parent_path(), request.resume});

  const bool uses_slurm =
      std::ranges::any_of(picked, [](const auto* each) { return each->allocation.has_value(); });
  // In order of name, so that two gates cannot deadlock.
  std::set<std::string> variants;
  for (const config::Benchmark* const benchmark : picked)
    variants.insert(benchmark->lineage.variant);
  for (const std::string& variant : variants) {
    workspace::Project& own = projects_.emplace_back(project);
    own.resumes = request.resume && uses_slurm;
    for (const config::Build& build : setup.plan.variants) {
      if (build.variant == variant) own.build = build;
    }
    const workspace::Lease& lease =
        leases_.emplace_back(cache_, own, contents, session.host, session.progress);
    remarks_.add({.notices = lease.notes()});
    const workspace::Workspace& built = workspaces_[variant] = lease.workspace();
    for (const Side side : built.sides()) {
      for (const Side from : both_sides)
        workspace::place_inputs(setup.expanded.inputs[from], setup.expanded.stale_inputs[from],
                                name_of(from), built.tree(from).site.tree, built.tree(side).site,
                                session.progress);
    }
  }
  remarks_.add({.notices = setup.notices()});
  if (request.resume && !uses_slurm)
    remarks_.notices.emplace_back("--resume is for jobs on Slurm, so all was measured afresh.");
}

Pipeline::~Pipeline() {
  try {
    for (const workspace::Lease& lease : leases_) {
      if (!os::interrupted()) lease.finish();
    }
  } catch (const std::exception&) {
    // An untidy cache must not cost the verdict, and the next run tidies it.
  }
}

std::optional<Fault> Pipeline::failed_build() const {
  for (const Side side : {Side::head, Side::base}) {
    for (const auto& [variant, built] : workspaces_) {
      if (built.tree(side).fault) return built.tree(side).fault;
    }
  }
  return std::nullopt;
}

Measurements Pipeline::measure() {
  executor_->start(workspaces_);
  Measurements measurements = executor_->run();
  remarks_.add(measurements.remarks);
  measurements.remarks = remarks_;
  measurements.is_a_part = !share_.deal.shard().is_whole();
  return measurements;
}

workspace::Cache cache_of(const MeasuringRequest& request, const fs::path& checkout) {
  return {request.cache_folder.empty() ? workspace::Cache::usual_folder() : request.cache_folder,
          request.cache_bytes, checkout};
}

schedule::Options options_of(const MeasuringRequest& request, const Setup& setup) {
  return {.selection = setup.selection,
          .seed = request.seed,
          .budget = request.budget,
          .measure_all = request.measure_all,
          .jobs = request.jobs,
          .allowance = 1 / static_cast<double>(setup.shard.count)};
}

Measurements with_every_fault_picked(Measurements measurements) {
  for (Measured& measured : measurements.benchmarks) {
    for (Series& series : measured.series) series.is_picked = series.is_picked || series.fault;
  }
  return measurements;
}

void throw_if_cut_short(const Measurements& measurements) {
  if (measurements.interruption) throw Interrupted(*measurements.interruption);
}

}  // namespace perfgate::app
