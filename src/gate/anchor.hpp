#pragma once

#include "gate/pair.hpp"

namespace perfgate::gate {

// The second comparison of a run with --anchor: a pinned commit against head.
class Anchor {
 public:
  // Leaves `setup` half of the run's chance of a false alarm, and takes the other.
  Anchor(const git::Repository& repository, const Request& request, Setup& setup,
         const workspace::Contents& head);

  // Measures, once.
  void add_results(Progress& progress, Report& report);

 private:
  const git::Repository& repository_;
  const Request& request_;
  git::Commit commit_;
  Pair pair_;
};

}  // namespace perfgate::gate
