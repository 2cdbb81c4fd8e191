#include "formats/profiles/profile_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/collector.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

Metric main_metric_of(const Counter& counter) {
  if (counter.unit == "s") return time_metric();
  return make_metric(counter.name == "Ir" ? "instructions" : counter.name, counter.unit,
                     Direction::lower);
}

// Namesakes are added up, as nothing would tie one to its partner in another commit.
RegionFigures figures_by_region(const Profile& profile, Metric metric, double Cost::*cost) {
  // A rank's threads are added up, or one more that idles would lower every cost.
  const double threads = profile.first_threads_total ? static_cast<double>(profile.threads) /
                                                           static_cast<double>(profile.ranks)
                                                     : 1;
  RegionFigures figures{.metric = std::move(metric), .folded = profile.other};
  for (const Region& region : profile.regions) {
    if (region.listed || region.costs.front().*cost != 0)
      figures.values[region.name] += threads * region.costs.front().*cost;
  }
  return figures;
}

double time_in_loop(const Profile& profile, const std::string& name) {
  std::vector<std::string> names;
  for (const Region& region : profile.regions) {
    const double time = region.costs.front().inclusive;
    if (time <= 0) continue;
    if (region.name == name || region.name == "REG::" + name) return time;
    names.push_back(region.name);
  }
  throw Error(
      fmt::format("the profile has no region {}, which is given as its main loop", quote(name)),
      suggest(name, names));
}

void split_at_loop(const Profile& profile, const MainLoop& loop, Results& results) {
  const double total = profile.counters.front().total;
  const double in_loop = time_in_loop(profile, loop.region);
  const Metric per_step = make_metric("time_per_step", "s");
  Metric before_loop = make_metric("init_time", "s");
  // It is a difference of two figures of four digits each.
  before_loop.usual.min_change = total / 500;
  const Identity whole{std::string(total_name)};
  results.readings.push_back({whole, per_step, {in_loop / loop.steps}});
  results.readings.push_back({whole, before_loop, {std::max(total - in_loop, 0.0)}});

  const RegionFigures overall = results.regions.front();
  RegionFigures steps{per_step, overall.values, overall.folded, loop.steps};
  const auto section =
      profile.sections.find(loop.region.substr(loop.region.starts_with("REG::") ? 5 : 0));
  if (section == profile.sections.end()) {
    steps.note =
        "The log has no BEGIN REGION tables for the main loop, so a region's time outside the loop "
        "counts too.";
  } else {
    steps.values = section->second.exclusive;
    steps.folded = section->second.other;
    RegionFigures outside{before_loop, overall.values, overall.folded, 1, true};
    for (const auto& [name, time] : steps.values) {
      const auto all = outside.values.find(name);
      if (all != outside.values.end()) all->second = std::max(all->second - time, 0.0);
    }
    results.regions.push_back(std::move(outside));
  }
  steps.is_shown = true;
  results.regions.insert(results.regions.begin(), std::move(steps));
}

}  // namespace

Results results_of(Profile profile, const std::optional<MainLoop>& loop) {
  Results results{.format = profile.format};
  const Identity whole{std::string(total_name)};
  const Metric main = main_metric_of(profile.counters.front());
  const auto starts_a_process = [](const Region& region) {
    return region.name == "fork" || region.name == "_Fork" || region.name == "posix_spawn";
  };
  if (!profile.part.empty() && std::ranges::any_of(profile.regions, starts_a_process))
    profile.notes.emplace_back(
        "It starts other processes, and this is the profile of only one: give each run a folder, "
        "with a file for each process (%p).");
  results.readings.push_back(
      {whole,
       main,
       {profile.first_threads_total.value_or(profile.counters.front().total)},
       join(profile.notes, " ")});
  for (std::size_t i = 1; i < profile.counters.size(); ++i) {
    const auto& [name, unit, total] = profile.counters[i];
    if (total == 0) continue;
    results.readings.push_back(
        {whole,
         ungated(make_metric(name, unit, Direction::lower), "is another of the profile's counters"),
         {total}});
  }

  Metric inclusive = main;
  inclusive.name.insert(0, "inclusive_");
  results.regions = {figures_by_region(profile, main, &Cost::exclusive),
                     figures_by_region(profile, inclusive, &Cost::inclusive)};
  if (loop) split_at_loop(profile, *loop, results);
  results.profile = std::move(profile);
  return results;
}

}  // namespace perfgate::formats
