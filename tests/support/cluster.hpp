#pragma once

#include "support/sandbox.hpp"

namespace perfgate::testing {

// A real Slurm of two nodes with two CPUs each, for the commands of one sandbox.
class Cluster {
 public:
  // If it is not, the test is marked as skipped.
  static bool is_installed();

  explicit Cluster(Sandbox& box);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  // The state of each job so far, oldest first, with spaces between.
  [[nodiscard]] std::string states() const;
  // Polls for up to a minute, and fails the test if states() never gave that.
  void await(const std::string& wanted) const;

 private:
  Sandbox& box_;
};

}  // namespace perfgate::testing
