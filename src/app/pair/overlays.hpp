#pragma once

#include "app/pair/pair.hpp"

namespace perfgate::app {

// The ways to give both sides of a pair the same benchmarks.
class Overlays {
 public:
  // Throws Error for an `overlay` that matches nothing.
  Overlays(const Pair& pair, const workspace::Project& project);

  // From the one that shares most, to each side's own files. No two are alike.
  [[nodiscard]] const std::vector<Sides<workspace::Contents>>& steps() const { return steps_; }
  [[nodiscard]] const Sides<workspace::Contents>& own() const { return steps_.back(); }

  // Whether base's own sources may have a benchmark that the default overlay takes away.
  [[nodiscard]] bool may_hide_a_benchmark() const { return may_hide_a_benchmark_; }
  // What to tell the user, if benchmarks were compared at that step.
  [[nodiscard]] Remarks remarks_on(const Sides<workspace::Contents>& step) const;

 private:
  void add_step(git::Snapshot base, git::Snapshot head, const Pair& pair);

  std::vector<Sides<workspace::Contents>> steps_;
  workspace::Paths shared_;  // Those that differ, and that base is to take from head.
  workspace::Paths mixed_;   // As in BenchmarkSources.
  bool is_default_ = false;
  bool is_reviewed_ = false;  // A flag or a label accepts something in the change.
  bool may_hide_a_benchmark_ = false;
};

}  // namespace perfgate::app
