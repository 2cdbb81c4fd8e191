#pragma once

#include <deque>
#include <string>
#include <vector>

#include "slurm/job.hpp"

namespace perfgate::slurm {

// Measures benchmarks on Slurm, each in a job of its own, a few at a time.
class Dispatcher {
 public:
  // Throws Error if Slurm's commands are not installed.
  Dispatcher(const config::Plan& plan, const Environment& environment, const fs::path& cache_folder,
             Progress& progress);

  // `benchmark` must outlive the results.
  void add(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
           const policy::Policy& policy, const measure::Options& options);

  // If it throws, as after an interrupt, it has cancelled its jobs.
  void run(bool resume);

  // Of the jobs that have ended.
  [[nodiscard]] std::vector<measure::Measured> results() const;

 private:
  void pick_up(bool resume);
  void wait_for_all();
  void poll();
  void cancel_all() const;
  void warn_of_shared_files(workspace::Period period);
  [[nodiscard]] std::vector<std::string> ids_in_slurm() const;

  const config::Plan& plan_;
  Cluster cluster_;
  std::deque<Job> jobs_;
  std::vector<measure::Measured> unbuilt_;
  std::vector<std::string> trees_;
  bool overlapped_ = false;
  std::string notice_;
  std::string warning_;
  Stopwatch since_an_answer_;
};

}  // namespace perfgate::slurm
