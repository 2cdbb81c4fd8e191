#pragma once

#include <vector>

#include "app/bisect/probe.hpp"

namespace perfgate::app {

struct Location {
  Culprit culprit = Culprit::none;
  std::vector<git::Commit> range;  // The last good commit, and then the suspects.
  Probe evidence;                  // From one end of the range to the other.
};

// The single commits in `range`, after its first, that each lose at least `least`; largest first.
std::vector<BisectStep> largest_steps(const git::Repository& repository, Prober& prober,
                                      const std::vector<git::Commit>& range, double least);

// Where `loss` arose in `line`, whose first commit is free of it and whose last has it, both
// against `reference`.
Location locate_loss(const git::Repository& repository, Prober& prober,
                     const git::Commit& reference, const std::vector<git::Commit>& line,
                     double loss);

}  // namespace perfgate::app
