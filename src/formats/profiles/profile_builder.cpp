#include "formats/profiles/profile_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "util/text.hpp"

namespace perfgate::formats {

std::size_t ProfileBuilder::counter(std::string_view name, std::string_view unit) {
  auto& counters = profile.counters;
  const std::string clean = clean_line(name);
  for (std::size_t i = 0; i < counters.size(); ++i) {
    if (counters[i].name == clean) return i;
  }
  counters.push_back({clean, std::string(unit)});
  return counters.size() - 1;
}

std::size_t ProfileBuilder::region(std::string_view name, std::string_view place) {
  Region region{.name = clean_line(trim(name)), .place = clean_line(place)};
  if (region.name.empty()) region.name = "[unknown]";
  const auto [found, is_new] =
      regions_.try_emplace(region.name + "\n" + region.place, profile.regions.size());
  if (is_new) profile.regions.push_back(std::move(region));
  return found->second;
}

Cost& ProfileBuilder::cost(std::size_t region, std::size_t counter) {
  auto& costs = profile.regions[region].costs;
  if (costs.size() <= counter) costs.resize(profile.counters.size());
  return costs[counter];
}

void ProfileBuilder::add_stack(const std::vector<std::size_t>& regions, double amount) {
  ++stacks_added_;
  last_stack_of_.resize(profile.regions.size());
  for (const std::size_t region : regions) {
    // Once for each stack, even under recursion.
    if (std::exchange(last_stack_of_[region], stacks_added_) != stacks_added_)
      cost(region, 0).inclusive += amount;
  }
  cost(regions.back(), 0).exclusive += amount;
  profile.counters.front().total += amount;
  stacks_.add(regions, amount);
}

void ProfileBuilder::check_limits(const Lines& lines) const {
  constexpr std::size_t most_regions = 1'000'000;
  constexpr std::size_t most_counters = 64;
  if (profile.regions.size() <= most_regions && profile.counters.size() <= most_counters) return;
  lines.fail(fmt::format("the profile is past the limit of {} regions or {} counters", most_regions,
                         most_counters),
             "profile less of the program");
}

void ProfileBuilder::add(const Profile& other, bool as_run) {
  profile.format = other.format;
  profile.counts_calls = other.counts_calls;
  profile.ranks = std::max(profile.ranks, other.ranks);
  profile.threads = std::max(profile.threads, other.threads);
  profile.other = std::max(profile.other, other.other);
  profile.sample_cost = other.sample_cost;
  for (const std::string& note : other.notes) add_once(profile.notes, note);
  std::vector<std::size_t> counters;
  for (const Counter& each : other.counters) {
    counters.push_back(counter(each.name, each.unit));
    profile.counters[counters.back()].total += each.total;
  }
  if (as_run) profile.totals_by_run.push_back(other.counters.front().total);

  std::vector<std::size_t> renumbered;
  for (const Region& each : other.regions) {
    const std::size_t known = profile.regions.size();
    const std::size_t number = renumbered.emplace_back(region(each.name, each.place));
    for (std::size_t i = 0; i < counters.size(); ++i) {
      Cost& sum = cost(number, counters[i]);
      sum.exclusive += each.costs[i].exclusive;
      sum.inclusive += each.costs[i].inclusive;
    }
    Region& sum = profile.regions[number];
    sum.calls += each.calls;
    for (const auto& [line, spent] : each.lines) sum.lines[line] += spent;
    sum.on_busiest_rank += each.on_busiest_rank;
    sum.on_mean_rank += each.on_mean_rank;
    sum.listed = each.listed || (number < known && sum.listed);
    sum.throttled = sum.throttled || each.throttled;
    if (!as_run) continue;
    sum.by_run.resize(profile.totals_by_run.size());
    sum.by_run.back() = each.costs.front().exclusive;
  }
  stacks_.add(other.stacks, renumbered);
}

Profile ProfileBuilder::finish() {
  const std::size_t runs = profile.totals_by_run.size();
  for (Region& each : profile.regions) {
    each.costs.resize(profile.counters.size());
    each.by_run.resize(runs);
  }
  profile.stacks = stacks_.take();
  if (runs > 1) profile.scale(1 / static_cast<double>(runs));
  return std::move(profile);
}

}  // namespace perfgate::formats
