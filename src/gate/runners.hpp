#pragma once

#include <optional>
#include <vector>

#include "gate/pipeline.hpp"
#include "slurm/dispatcher.hpp"

namespace perfgate::gate {

// Has each selected benchmark measured where its `runner` says.
class Runners {
 public:
  // Throws Error if Slurm is needed, and is not there.
  Runners(const Job& job, const fs::path& cache_folder, Progress& progress);

  [[nodiscard]] bool uses_slurm() const { return dispatcher_.has_value(); }

  // `workspaces` must outlive the results.
  void run(const workspace::Workspaces& workspaces);

  // After an interrupt, this leaves out the benchmarks that had not finished.
  [[nodiscard]] std::vector<measure::Measured> results() const;

 private:
  const Job& job_;
  Progress& progress_;
  std::vector<config::Benchmark> local_;
  std::vector<const config::Benchmark*> on_slurm_;
  std::optional<slurm::Dispatcher> dispatcher_;
  std::optional<measure::Suite> suite_;
};

}  // namespace perfgate::gate
