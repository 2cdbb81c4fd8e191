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

std::unique_ptr<Executor> executor_for(const Assignment& assignment, const SlurmAccess& access) {
  const auto part = [&](bool on_slurm) {
    Assignment own = assignment;
    std::erase_if(own.benchmarks, [&](const config::Benchmark* benchmark) {
      return benchmark->allocation.has_value() != on_slurm;
    });
    own.options.allowance *= static_cast<double>(own.benchmarks.size()) /
                             static_cast<double>(assignment.benchmarks.size());
    return own;
  };
  Assignment jobs = part(true);
  if (jobs.benchmarks.empty()) return local_executor(assignment);
  return std::make_unique<HereAndOnSlurm>(local_executor(part(false)),
                                          slurm_executor(std::move(jobs), access));
}

}  // namespace perfgate::execute
