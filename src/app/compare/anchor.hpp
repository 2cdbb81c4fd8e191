#pragma once

#include "app/compare/compare.hpp"
#include "app/pair/pair.hpp"

namespace perfgate::app {

// The second comparison of a run with --anchor: a pinned commit against head.
class Anchor {
 public:
  // Leaves `setup` half of the run's chance of a false alarm, and takes the other.
  Anchor(const git::Repository& repository, const CompareRequest& request, Setup& setup,
         const workspace::Contents& head);

  // Measures, once.
  void add_results(Session& session, Report& report);

 private:
  const git::Repository& repository_;
  const CompareRequest& request_;
  git::Commit commit_;
  Pair pair_;
};

}  // namespace perfgate::app
