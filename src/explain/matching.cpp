#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "explain/steps.hpp"
#include "model/profile.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::explain {
namespace {

using Namesakes = std::vector<const Region*>;

std::optional<Region> as_one(const Namesakes& regions) {
  if (regions.empty()) return std::nullopt;
  Region sum = *regions.front();
  for (const Region* const more : std::span(regions).subspan(1)) {
    for (std::size_t i = 0; i < sum.costs.size(); ++i)
      sum.costs[i].exclusive += more->costs[i].exclusive;
    for (std::size_t i = 0; i < sum.by_run.size(); ++i) sum.by_run[i] += more->by_run[i];
    sum.calls += more->calls;
    sum.throttled = sum.throttled || more->throttled;
    sum.on_mean_rank = 0;  // Their busiest ranks may differ, so the imbalance is unknown.
  }
  return sum;
}

// The share of their letters that two words have in common at their start and end. It is 0 unless
// that is half of the shorter one, as for parse and parse_slowly.
double likeness(const std::string& one, const std::string& two) {
  constexpr std::ptrdiff_t fewest_letters = 3;
  if (one == two) return 1;
  const auto start = std::ranges::mismatch(one, two).in1 - one.begin();
  const auto end =
      std::mismatch(one.rbegin(), one.rend(), two.rbegin(), two.rend()).first - one.rbegin();
  const auto shorter = std::min(std::ssize(one), std::ssize(two));
  if (std::max(start, end) < fewest_letters || 2 * (start + end) < shorter) return 0;
  return 2.0 * static_cast<double>(std::min(start + end, shorter)) /
         static_cast<double>(one.size() + two.size());
}

struct FunctionName {
  std::string scope;  // The innermost class, namespace or package.
  std::string own;

  explicit FunctionName(const std::string& function) : own(lower_case(own_name(function))) {
    const std::string bare = lower_case(bare_name(function));
    if (bare.ends_with(own)) scope = bare.substr(0, bare.size() - own.size());
    scope = own_name(scope.substr(0, scope.find_last_not_of(":./") + 1));
  }

  [[nodiscard]] double likeness_to(const FunctionName& other) const {
    if (own.empty() || (own.starts_with("operator") && own != other.own)) return 0;
    return likeness(own, other.own) * likeness(scope, other.scope);
  }
};

}  // namespace

std::vector<CounterPair> match_counters(const Profiles& profiles, std::vector<std::string>& notes) {
  std::vector<CounterPair> pairs;
  for (std::size_t i = 0; i < profiles.base.counters.size(); ++i) {
    for (std::size_t j = 0; j < profiles.head.counters.size(); ++j) {
      if (profiles.base.counters[i].name == profiles.head.counters[j].name) pairs.push_back({i, j});
    }
  }
  const Counter& base = profiles.base.counters.front();
  const Counter& head = profiles.head.counters.front();
  const bool shares_a_clock =
      !pairs.empty() && profiles.base.counters[pairs.front().base].unit == "s";
  if (!shares_a_clock && base.unit == "s" && head.unit == "s") {
    pairs.insert(pairs.begin(), {0, 0});
    notes.push_back(fmt::format("The time is {} on base and {} on head.", base.name, head.name));
  }
  if (pairs.empty()) {
    throw Error(fmt::format("the profiles have no metric in common: base has {}, and head {}",
                            quote(base.name), quote(head.name)),
                "profile both sides with the same metrics");
  }
  for (const Side side : both_sides) {
    std::vector<std::string> own;
    for (std::size_t i = 0; i < profiles[side].counters.size(); ++i) {
      if (std::ranges::none_of(pairs, [&](const auto& pair) { return pair[side] == i; }))
        own.push_back(profiles[side].counters[i].name);
    }
    if (!own.empty())
      notes.push_back(fmt::format("Only {} has {}.", name_of(side), join(own, ", ")));
  }
  return pairs;
}

std::vector<RegionPair> match_regions(const Profiles& profiles) {
  std::map<std::string_view, Sides<Namesakes>> by_name;
  for (const Side side : both_sides) {
    for (const Region& region : profiles[side].regions)
      by_name[region.name][side].push_back(&region);
  }
  std::vector<RegionPair> pairs;
  for (auto& [name, sides] : by_name) {
    if (sides.base.size() != sides.head.size() || sides.head.size() == 1) {
      pairs.push_back({std::string(name), {as_one(sides.base), as_one(sides.head)}});
      continue;
    }
    for (const Side side : both_sides) {
      std::sort(sides[side].begin(), sides[side].end(), [](const Region* a, const Region* b) {
        return strverscmp(a->place.c_str(), b->place.c_str()) < 0;
      });
    }
    for (std::size_t i = 0; i < sides.head.size(); ++i) {
      pairs.push_back(
          {fmt::format("{} [{}]", name, sides.head[i]->place), {*sides.base[i], *sides.head[i]}});
    }
  }
  return pairs;
}

void join_replacements(std::vector<RegionPair>& pairs, double least_cost) {
  constexpr std::size_t most_candidates = 50;
  Sides<std::multimap<double, RegionPair*, std::greater<>>> alone;
  for (RegionPair& pair : pairs) {
    for (const Side side : both_sides) {
      const auto& region = pair.regions[side];
      if (!region || pair.regions[other(side)] || pair.name.starts_with('[') ||
          region->costs.front().exclusive <= least_cost)
        continue;
      alone[side].emplace(region->costs.front().exclusive, &pair);
      if (alone[side].size() > most_candidates) alone[side].erase(std::prev(alone[side].end()));
    }
  }
  std::vector<std::pair<FunctionName, RegionPair*>> all_gone;
  for (const auto& [cost, gone] : alone.base) all_gone.emplace_back(FunctionName(gone->name), gone);
  std::multimap<double, Sides<RegionPair*>, std::greater<>> most_alike_first;
  for (const auto& added : alone.head) {
    const FunctionName name(added.second->name);
    for (const auto& [old_name, gone] : all_gone) {
      if (const double score = name.likeness_to(old_name); score > 0)
        most_alike_first.emplace(score, Sides<RegionPair*>{gone, added.second});
    }
  }
  for (const auto& [score, pair] : most_alike_first) {
    if (!pair.base->regions.base || pair.head->regions.base) continue;
    pair.head->regions.base = std::exchange(pair.base->regions.base, std::nullopt);
    pair.head->replaces = pair.base->name;
  }
  std::erase_if(pairs,
                [](const RegionPair& pair) { return !pair.regions.base && !pair.regions.head; });
}

}  // namespace perfgate::explain
