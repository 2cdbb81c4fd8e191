#include "gate/runners.hpp"

namespace perfgate::gate {
namespace {

// Jobs cannot ask each other, so each stops by a guess at the size of the whole suite.
std::size_t likely_metrics(const config::Benchmark& benchmark) {
  constexpr std::size_t usual_in_a_format = 3;
  return benchmark.subjects().size() + (benchmark.format.empty() ? 0 : usual_in_a_format);
}

}  // namespace

Runners::Runners(const Job& job, const fs::path& cache_folder, Progress& progress)
    : job_(job), progress_(progress) {
  for (const config::Benchmark& benchmark : job.setup.expanded.benchmarks) {
    if (!job.request.measuring.selection.may_pick(benchmark)) continue;
    if (benchmark.allocation) {
      on_slurm_.push_back(&benchmark);
    } else {
      local_.push_back(benchmark);
    }
  }
  if (!on_slurm_.empty())
    dispatcher_.emplace(job.setup.plan, job.project.environment, cache_folder, progress);
}

// Slurm goes between the two parts of the local suite: sizes are taken before anything has run,
// and a gate that is killed while it waits has no local runs to lose.
void Runners::run(const workspace::Workspaces& workspaces) {
  measure::Options options = job_.request.measuring;
  for (const config::Benchmark* const benchmark : on_slurm_)
    options.metrics_elsewhere += likely_metrics(*benchmark);
  suite_.emplace(local_, workspaces, job_.setup.policy, options, progress_);
  if (dispatcher_) {
    std::size_t all = options.metrics_elsewhere;
    for (const config::Benchmark& benchmark : local_) all += likely_metrics(benchmark);
    for (const config::Benchmark* const benchmark : on_slurm_) {
      options.metrics_elsewhere = all - likely_metrics(*benchmark);
      dispatcher_->add(*benchmark, workspaces.at(benchmark->variant), job_.setup.policy, options);
    }
    dispatcher_->run(job_.request.resume);
  }
  suite_->run();
}

std::vector<measure::Measured> Runners::results() const {
  std::vector<measure::Measured> all;
  if (suite_) all = suite_->results();
  if (!dispatcher_) return all;
  for (measure::Measured& measured : dispatcher_->results()) all.push_back(std::move(measured));
  return all;
}

}  // namespace perfgate::gate
