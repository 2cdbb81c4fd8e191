#pragma once

#include "workload/kind.hpp"

namespace perfgate::workload {

// The protocol by which an MPI library finds the other ranks. With another, each rank runs alone.
enum class Pmi { any, pmi2, pmix };

// One launch inside a Slurm job, where the program runs on other machines.
class Ranks {
 public:
  // Has `rank_launcher`, unless it is empty, start the program once for each rank.
  Ranks(const config::Benchmark& benchmark, const std::vector<std::string>& rank_launcher,
        os::Launch& launch);

  // Takes the ranks' reports of their cost out of standard error, and returns the rest.
  std::string filter(std::string_view chunk);

  // Puts the ranks' cost in place of srun's: the longest time, the sum of the CPU times and the
  // largest memory. Returns a fault that is the cluster's, if there is one.
  std::optional<Fault> settle(os::Finished& finished) const;

  // The files that the launch names. They stand in for those that it uses, which cannot be watched.
  [[nodiscard]] const os::FileUse& named_files() const { return named_; }

  // A warning if each rank seems to have printed a figure of its own.
  [[nodiscard]] std::optional<std::string> warn_of_figures(
      const std::vector<Reading>& readings) const;

 private:
  std::string name_;
  std::size_t ranks_;
  bool are_ours_;  // And not started by the command itself.
  double timeout_;
  os::FileUse named_;
  std::string pending_;
  os::Usage usage_;
  std::size_t count_ = 0;
  bool timed_out_ = false;
  std::optional<Pmi> needs_;  // Empty unless the program uses MPI.
  bool had_pmi_ = false;      // Of any kind.
  bool had_pmi2_ = false;
  bool had_pmix_ = false;
};

}  // namespace perfgate::workload
