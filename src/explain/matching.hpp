#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/explain.hpp"

// What in one profile is what in the other. Private to this folder.
namespace perfgate::explain {

// A counter's number in each profile.
using CounterPair = Sides<std::size_t>;

// The one to rank by, then the others that both have. Throws Error if there is none.
std::vector<CounterPair> match_counters(const Profiles& profiles, std::vector<std::string>& notes);

struct RegionPair {
  std::string name;
  Sides<std::optional<Region>> regions;
};

// By name. Namesakes are paired in the order of their places if both sides have as many, and are
// otherwise taken as one.
std::vector<RegionPair> match_regions(const Profiles& profiles);

}  // namespace perfgate::explain
