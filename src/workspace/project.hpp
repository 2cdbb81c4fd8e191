#pragma once

#include <vector>

#include "config/plan.hpp"
#include "git/snapshot.hpp"

namespace perfgate::workspace {

struct Project {
  fs::path checkout;
  fs::path folder;  // The config's, relative to the checkout.
  config::Build build;
  Environment environment;  // What commands inherit.
  bool resumes = false;     // A killed gate's jobs may be running in the trees: leave those be.
  bool has_base = true;     // If not, head is built alone.
  bool is_a_trial = false;  // Head is run alone only to see that it works.
  bool base_is_overlaid = false;
  bool base_may_fail = false;  // What it cannot run is tried again with less of the overlay.
  bool base_may_hang = false;  // It may have new benchmarks, of cases that take it for ever.
};

// What goes into one side's tree.
struct Contents {
  git::Snapshot files;
  std::vector<git::Store> stores;  // The side's own, whatever an overlay did to the files.
};

}  // namespace perfgate::workspace
