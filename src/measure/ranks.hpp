#pragma once

#include <string>
#include <string_view>

#include "config/plan.hpp"
#include "os/process/run.hpp"

// Launches inside a Slurm job, where the program runs on other machines.
namespace perfgate::measure {

// Has the benchmark's `rank_launcher`, if it has one, start the program once for each rank.
void spread_over_ranks(const config::Benchmark& benchmark, os::Launch& launch);

// Collects what each rank cost, by the clock of its own node, so that srun's start and end are
// not counted.
class RankReports {
 public:
  explicit RankReports(const config::Benchmark& benchmark) : benchmark_(benchmark) {}

  // Takes the reports out of standard error, and returns the rest.
  std::string filter(std::string_view chunk);

  // Puts the ranks' cost in place of srun's: the longest time, the sum of the CPU times and the
  // largest memory.
  void settle(os::Finished& finished) const;

  // Whether there were several ranks, and srun gave them no way to find each other.
  [[nodiscard]] bool lacked_pmi() const { return count_ > 1 && !had_pmi_; }

  // Whether a launch that failed was ended from outside: a rank that fails by itself reports.
  [[nodiscard]] bool were_lost() const { return !benchmark_.rank_launcher.empty() && count_ == 0; }

 private:
  const config::Benchmark& benchmark_;
  std::string pending_;
  os::Usage usage_;
  std::size_t count_ = 0;
  bool timed_out_ = false;
  bool had_pmi_ = false;
};

// A warning if each rank seems to have printed a figure of its own.
std::optional<std::string> warn_of_figures_by_rank(const config::Benchmark& benchmark,
                                                   const std::vector<Reading>& readings);

// The files that a launch names. They stand in for those that it uses, which cannot be watched.
os::FileUse files_named_by(const os::Launch& launch);

// Whether any program among them calls MPI.
bool uses_mpi(const os::FileUse& use);

}  // namespace perfgate::measure
