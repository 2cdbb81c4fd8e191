#include "workload/readings/region_series.hpp"

#include <algorithm>

#include "formats/profiles/profile_results.hpp"

namespace perfgate::workload {

RegionSeries::RegionSeries(const policy::Policy& policy, std::string group,
                           const std::string& table)
    : group_(std::move(group)) {
  const Subject total{(group_.empty() ? "" : group_ + "/") + std::string(formats::total_name),
                      group_};
  for (const policy::Layer& layer : policy.layers) {
    if (!total.is_named_by(layer.match) && layer.match != table) rules_.push_back(&layer);
  }
}

Identity RegionSeries::identity_of(const std::string& region) const {
  return {(group_.empty() ? "" : group_ + "/") + region +
          (region == formats::total_name ? " (region)" : "")};
}

void RegionSeries::follow(const formats::Results& run, const formats::RegionFigures& figures,
                          const std::string& region, bool gated) {
  Metric metric = figures.metric;
  // Where 'Other' stands in for the region, a change of its size means nothing.
  if (figures.folded) {
    const double usual_fold = run.readings.front().values.front() / 100;
    metric.usual.min_change = std::max(*figures.folded, usual_fold) / figures.divisor;
  }
  if (!gated) {
    metric.usual.action = Action::ignore;
    metric.usual.reason = "A region is gated only if a rule's 'match' singles it out.";
    metric.usual.is_detail = true;
  }
  followed_.try_emplace({metric.name, region}, metric);
}

void RegionSeries::follow_named_regions(const formats::Results& run) {
  for (const formats::RegionFigures& figures : run.regions) {
    for (const policy::Layer* const rule : rules_) {
      if (rule->metric == "*" && &figures != &run.regions.front()) continue;
      for (const auto& [region, value] : figures.values) {
        if (rule->matches({identity_of(region).name, group_, figures.metric}))
          follow(run, figures, region, true);
      }
    }
  }
}

void RegionSeries::choose_from(const formats::Results& run) {
  constexpr std::size_t most_shown = 8;
  follow_named_regions(run);
  for (const formats::RegionFigures& figures : run.regions) {
    if (!figures.is_shown) continue;
    std::multimap<double, std::string, std::greater<>> largest;
    for (const auto& [region, value] : figures.values) {
      if (value >= run.readings.front().values.front() / 100) largest.emplace(value, region);
      if (largest.size() > most_shown) largest.erase(std::prev(largest.end()));
    }
    for (const auto& [value, region] : largest) follow(run, figures, region, false);
  }
}

// A run without the region spent nothing in it, or folded it away.
void RegionSeries::fill_gaps(Side side, const Key& key, std::size_t runs, SeriesTable& table) {
  const Metric& metric = followed_.at(key);
  const Identity identity = identity_of(key.second);
  auto& bounds = bounds_[side][key.first];
  bounds.resize(std::max(bounds.size(), runs));
  for (std::size_t run = table.at(identity, metric).values[side].size(); run < runs; ++run) {
    table.add_run(side, {identity,
                         metric,
                         {bounds[run].value_or(0)},
                         bounds[run] ? "Where a run folded it into 'Other', that row's time stands "
                                       "in. tiny_profiler.print_threshold=0 stops the folding."
                                     : ""});
  }
}

void RegionSeries::add_run(Side side, const formats::Results& run, SeriesTable& table) {
  if (!run.profile) return;
  sums_[side].add(*run.profile, true);
  const std::size_t runs = sums_[side].profile.totals_by_run.size();
  follow_named_regions(run);
  for (const formats::RegionFigures& figures : run.regions) {
    auto& bounds = bounds_[side][figures.metric.name];
    bounds.resize(runs);
    if (figures.folded) bounds.back() = *figures.folded / figures.divisor;
    for (const auto& [key, metric] : followed_) {
      const auto value = figures.values.find(key.second);
      if (key.first != figures.metric.name || value == figures.values.end()) continue;
      fill_gaps(side, key, runs - 1, table);
      table.add_run(
          side, {identity_of(key.second), metric, {value->second / figures.divisor}, figures.note});
    }
  }
  // A region that a side never has, and cannot have folded, is left to show as added or removed.
  for (const Side each : both_sides) {
    for (const auto& [key, metric] : followed_) {
      const auto& bounds = bounds_[each][key.first];
      if (!table.at(identity_of(key.second), metric).values[each].empty() ||
          std::ranges::any_of(bounds, [](auto bound) { return bound.has_value(); }))
        fill_gaps(each, key, sums_[each].profile.totals_by_run.size(), table);
    }
  }
}

std::optional<Profiles> RegionSeries::mean_profiles() const {
  if (sums_.base.profile.regions.empty() || sums_.head.profile.regions.empty()) return std::nullopt;
  auto sums = sums_;
  return Profiles{sums.base.finish(), sums.head.finish()};
}

}  // namespace perfgate::workload
