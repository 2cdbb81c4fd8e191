#pragma once

#include <map>
#include <vector>

#include "model/history.hpp"

// From stored figures to a trend's points and steps. Private to this folder.
namespace perfgate::history {

// Commits are known by their place in this.
using Commits = std::vector<CommitFacts>;

template <class T>
using ByCommit = std::map<std::size_t, std::vector<T>>;

// What one run measured of its head.
struct Level {
  double value = 0;
  const Machine* machine = nullptr;
};

// One paired comparison.
struct Link {
  std::size_t base = 0;
  double change = 0;
  Interval interval;
  double threshold = 0;

  // How far its interval stays from 0.
  [[nodiscard]] double proven() const { return std::max({interval.low, -interval.high, 0.0}); }
};

// A machine changes from day to day, so a step in these is held against the `links` near it.
void fill_from_levels(Trend& trend, const ByCommit<Level>& levels, bool is_exact,
                      const ByCommit<Link>& links, const Commits& commits);

// The errors of a chain add up, and make it wander. So a step is a link that is sure in itself.
void fill_from_links(Trend& trend, const ByCommit<Link>& links, bool is_exact,
                     const Commits& commits);

}  // namespace perfgate::history
