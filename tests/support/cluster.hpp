#pragma once

#include "support/sandbox.hpp"

namespace perfgate::testing {

// A real Slurm for the commands of one sandbox, whose jobs go to the nodes n1 and n2. Under CTest,
// the tests tagged [cluster] share one, at the same time. Any other test starts its own.
class Cluster {
 public:
  // If it is not, the test is marked as skipped.
  static bool is_installed();

  explicit Cluster(Sandbox& box);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  // Sends the jobs to spare1 and spare2 instead, which are idle and have two CPUs each. They may
  // be left in any state. Only one test may use them.
  void use_spare_nodes() const;

  // The id of the sandbox's nth job, counting from 1.
  [[nodiscard]] std::string id(int nth) const;
  // The state of each of the sandbox's jobs so far, oldest first, with spaces between.
  [[nodiscard]] std::string states() const;
  // Polls for up to a minute, and fails the test if states() never gave that.
  void await(const std::string& wanted) const;

 private:
  Sandbox& box_;
  bool is_shared_ = false;
};

}  // namespace perfgate::testing
