#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "explain/explain.hpp"

// The steps of comparing two profiles. Private to this folder.
namespace perfgate::explain {

// A counter's number in each profile.
using CounterPair = Sides<std::size_t>;

// The one to rank by, then the others that both have. Throws Error if there is none.
std::vector<CounterPair> match_counters(const Profiles& profiles, std::vector<std::string>& notes);

struct RegionPair {
  std::string name;
  Sides<std::optional<Region>> regions;
  std::string replaces;  // Base's name, where that is another.
};

// By name. Namesakes are paired in the order of their places if both sides have as many, and are
// otherwise taken as one.
std::vector<RegionPair> match_regions(const Profiles& profiles);

// Where a region is gone and one of a like name is new, joins them into one change.
void join_replacements(std::vector<RegionPair>& pairs, double least_cost);

// Both sides' stacks as one tree, without boxes too narrow to see. A profile with no stacks gives
// one level, of exclusive costs. `grown` names the regions that must not be lost.
std::vector<FlameFrame> merge_stacks(const Profiles& profiles, const Sides<double>& totals,
                                     const std::set<std::string_view>& grown);

// One sentence on what the figures suggest. `total_moved` is false if the total's change is within
// noise, or below the least share that is shown.
std::string suggest_a_cause(const Explanation& explanation, bool total_moved, const Terms& terms);

}  // namespace perfgate::explain
