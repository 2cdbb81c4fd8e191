#include "execute/executor.hpp"

namespace perfgate::execute {
namespace {

// Slurm goes first, so that a gate that is killed while it waits has no local runs to lose.
class HereAndOnSlurm final : public Executor {
 public:
  HereAndOnSlurm(std::unique_ptr<Executor> here, std::unique_ptr<Executor> slurm)
      : here_(std::move(here)), slurm_(std::move(slurm)) {}

  void start(const workspace::Workspaces& workspaces) override {
    here_->start(workspaces);
    slurm_->start(workspaces);
  }

  Measurements run() override {
    Measurements jobs = slurm_->run();
    return merge({here_->run(), std::move(jobs)});
  }

  workload::Recording profile(const Measured& measured) override {
    return (measured.job ? slurm_ : here_)->profile(measured);
  }

 private:
  std::unique_ptr<Executor> here_;
  std::unique_ptr<Executor> slurm_;
};

}  // namespace

Assignment Assignment::part(std::vector<const config::Benchmark*> some) const {
  const auto expected_in = [](const std::vector<const config::Benchmark*>& all) {
    constexpr double usual_in_a_format = 3;
    double metrics = 0;
    for (const config::Benchmark* const benchmark : all) {
      metrics += benchmark->is_open() ? usual_in_a_format : 0;
      for (const Subject& subject : benchmark->subjects())
        metrics += subject.origin == Origin::launches ? 1 : 0;
    }
    return metrics;
  };
  Assignment own = *this;
  own.options.allowance *= expected_in(some) / std::max(expected_in(benchmarks), 1.0);
  own.benchmarks = std::move(some);
  return own;
}

std::unique_ptr<Executor> executor_for(const Assignment& assignment, const SlurmAccess& access) {
  const auto part = [&](bool on_slurm) {
    std::vector<const config::Benchmark*> some = assignment.benchmarks;
    std::erase_if(some, [&](const auto* each) { return each->allocation.has_value() != on_slurm; });
    return assignment.part(std::move(some));
  };
  Assignment jobs = part(true);
  if (jobs.benchmarks.empty()) return local_executor(assignment);
  return std::make_unique<HereAndOnSlurm>(local_executor(part(false)),
                                          slurm_executor(std::move(jobs), access));
}

}  // namespace perfgate::execute
