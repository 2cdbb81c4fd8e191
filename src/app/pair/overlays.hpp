#pragma once

#include "app/pair/pair.hpp"

namespace perfgate::app {

// The ways to give both sides of a pair the same benchmarks.
class Overlays {
 public:
  struct Step {
    Sides<workspace::Contents> contents;
    Remarks remarks;                 // For the user, if benchmarks are compared this way.
    bool may_add_benchmarks = true;  // To those of base.
  };

  // Throws Error for an `overlay` that matches nothing.
  Overlays(const Pair& pair, const workspace::Project& project);

  // From the one that shares most, to each side's own files. No two are alike.
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] const Step& own() const { return steps_.back(); }

  // Whether base's own sources may have a benchmark that the default overlay takes away.
  [[nodiscard]] bool may_hide_a_benchmark() const { return may_hide_a_benchmark_; }

 private:
  void add_step(git::Snapshot base, git::Snapshot head);
  void add_partial_steps(const git::Snapshot& base, const git::Snapshot& head);
  [[nodiscard]] Remarks remarks_on(const git::Snapshot& base, const git::Snapshot& head) const;

  const Pair& pair_;
  bool is_default_;
  std::vector<Step> steps_;
  // Each file of base's that the overlay replaces, and its path in head.
  std::map<std::string, std::string> replaced_;
  workspace::Paths mixed_;  // As in BenchmarkSources.
  bool may_hide_a_benchmark_ = false;
  std::optional<TemporaryFolder> merged_;  // Holds the files that neither side has.
};

}  // namespace perfgate::app
