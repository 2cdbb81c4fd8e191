#pragma once

#include "policy/policy.hpp"
#include "schedule/options.hpp"
#include "workload/kind.hpp"

namespace perfgate::execute {

// Some benchmarks of a run. All that it refers to must outlive whatever is given this.
struct Assignment {
  const config::Plan& plan;
  std::vector<const config::Benchmark*> benchmarks;
  const policy::Policy& policy;
  schedule::Options options;
  config::Overrides overrides;  // The benchmarks have taken them already.
  bool has_base = true;
  os::Host& host;
  Progress& progress;
  policy::Deal* deal = nullptr;  // As in workload::Context.

  // Places cannot ask each other how many metrics they have, so a part of the benchmarks gets a
  // part of the error allowance by those that the plan expects.
  [[nodiscard]] Assignment part(std::vector<const config::Benchmark*> some) const;
};

// A place where benchmarks are measured.
class Executor {
 public:
  virtual ~Executor() = default;

  // Before anything runs, here or elsewhere. `workspaces` must outlive this.
  virtual void start(const workspace::Workspaces& workspaces) = 0;

  // After an interrupt it returns what was measured.
  virtual Measurements run() = 0;

  // Runs one of those benchmarks again, under a profiler.
  virtual workload::Recording profile(const Measured& measured) = 0;
};

// This machine. In a Slurm job, `rank_launcher` has the words that start a command's ranks.
std::unique_ptr<Executor> local_executor(Assignment assignment,
                                         std::vector<std::string> rank_launcher = {});

struct SlurmAccess {
  Environment environment;  // What jobs inherit.
  fs::path cache_folder;
  bool resume = false;
};

// A job for each benchmark. Throws Error if Slurm's commands are not installed.
std::unique_ptr<Executor> slurm_executor(Assignment assignment, const SlurmAccess& access);

// Each benchmark where its `runner` says.
std::unique_ptr<Executor> executor_for(const Assignment& assignment, const SlurmAccess& access);

}  // namespace perfgate::execute
