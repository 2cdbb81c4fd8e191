#include "app/pair/causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "explain/explain.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::app {
namespace {

using Regressions = std::vector<Result*>;

bool is_of_speed(const Result& result) {
  const Dimension dimension = dimension_of(result.unit);
  return dimension == Dimension::time || dimension == Dimension::rate ||
         result.metric.ends_with("instructions") || result.metric == "cycles";
}

// The first that fails carries the flame graph, which is most of an explanation's size.
void attach(Explanation explanation, Regressions results) {
  std::stable_partition(results.begin(), results.end(),
                        [](const Result* result) { return result->outcome == Outcome::fail; });
  for (Result* const result : results) {
    result->explanation = explanation;
    explanation.flame.clear();
  }
}

void add_notes(const std::vector<std::string>& notes, const Regressions& results) {
  for (Result* const result : results) append(result->notes, notes);
}

// A run of a set length gives up in one function what it spends more in another.
bool ran_for_a_set_time(const Explanation& explanation) {
  const auto sum = [](const std::vector<RegionChange>& regions) {
    double total = 0;
    for (const RegionChange& region : regions) total += std::abs(region.delta());
    return total;
  };
  return sum(explanation.faster) >= sum(explanation.slower) / 2;
}

// Scaling head by the measured change would blame whatever is largest, such as the harness itself.
Explanation explain_by_shares(Profiles profiles) {
  const double length = profiles.base.counters.front().total;
  for (const Side side : both_sides) explain::rescale(profiles[side], length);
  Explanation explanation =
      explain::compare_profiles(profiles, {.min_share = 0.002, .paired = true});
  explanation.faster.clear();
  explanation.notes.emplace_back(
      "The benchmark chooses how much work to do, so both profiles were scaled to one length, and "
      "only shares of it can be compared.");
  if (explanation.slower.empty()) {
    // A share that is large already has little room to grow.
    const auto cost_of = [](const Region& region) { return region.costs.front().exclusive; };
    const Region largest = std::ranges::max(profiles.head.regions, {}, cost_of);
    explanation.suggestion =
        "No function's share grew by more than the noise, so the profile cannot tell which got "
        "slower.";
    if (cost_of(largest) > length / 10) {
      explanation.suggestion += fmt::format(" Look first at {}, which has {:.0f}% of it.",
                                            quote(largest.name), 100 * cost_of(largest) / length);
    }
  } else {
    const RegionChange& first = explanation.slower.front();
    explanation.suggestion =
        fmt::format("The share of {} grew most, from {:.1f}% to {:.1f}%.", quote(first.name),
                    100 * first.cost.base / length, 100 * first.cost.head / length);
  }
  return explanation;
}

// Whether it measured its CPU time, and that did not regress.
bool kept_its_cpu_time(const Measured& measured, const Regressions& results) {
  return std::ranges::any_of(
             measured.series,
             [](const Series& each) { return each.subject.metric.name == "cpu_time"; }) &&
         std::ranges::none_of(results,
                              [](const Result* each) { return each->metric == "cpu_time"; });
}

Explanation explain_recording(const Profiles& profiles, const workload::Recording& recording,
                              const Measured& measured, const Regressions& results) {
  const Result& result = *results.front();
  Explanation explanation = explain::compare_profiles(profiles, {.paired = true});
  const double ratio = 1 + result.change.value_or(0);
  const double loss = (result.better == Direction::higher ? 1 / ratio : ratio) - 1;
  const bool unseen = change_between(explanation.total).value_or(0) < loss / 4;
  const bool own_figure = std::ranges::any_of(measured.series, [&](const Series& series) {
    const Subject& subject = series.subject;
    return subject.benchmark == measured.name && subject.metric.name == result.metric &&
           subject.metric.gauge == Gauge::reported && subject.origin == Origin::launches;
  });
  if (!recording.fixes_its_work && (measured.is_listed || recording.runs_for_a_set_time ||
                                    (own_figure && unseen && ran_for_a_set_time(explanation)))) {
    explanation = explain_by_shares(profiles);
  } else if (recording.covers_several && !recording.fixes_its_work) {
    explanation.notes.emplace_back(
        "This is a profile of the whole program. If that runs each benchmark for a set time, it "
        "hides the change; use 'harness' where it applies.");
  }
  if (measured.main.metric.gauge != Gauge::reported
          ? unseen
          : measured.is_listed && kept_its_cpu_time(measured, results)) {
    explanation.notes.emplace_back(
        "Its work grew by far less than its time did, which suggests waiting or lost "
        "parallelism: a profile shows neither.");
  }
  return explanation;
}

// The benchmark itself, or for the mean of a corpus, the first file that ran. Null if none did.
const Measured* one_to_profile(const Measured& measured, const Measurements& all) {
  if (!measured.samples.empty()) return &measured;
  for (const Measured& each : all.benchmarks) {
    if (each.entry_name() == measured.lineage.entry && !each.samples.empty() && !each.fault)
      return &each;
  }
  return nullptr;
}

void profile_benchmark(const Measured& measured, const Measurements& all, Regressions results,
                       execute::Executor& profiler, const BothSnapshots& files,
                       Progress& progress) {
  const auto rest = std::stable_partition(
      results.begin(), results.end(), [](const Result* result) { return is_of_speed(*result); });
  add_notes({"--explain profiles time, and cannot say why this metric changed."},
            {rest, results.end()});
  results.erase(rest, results.end());
  const Measured* const profiled = one_to_profile(measured, all);
  if (results.empty() || profiled == nullptr) return;

  const std::string activity = "profiling " + printable_line(measured.main.benchmark);
  progress.step(activity);
  progress.status(activity, std::nullopt);
  workload::Recording recording = profiler.profile(*profiled);
  if (profiled != &measured)
    recording.notes.push_back("Of the corpus, " + quote(profiled->name) + " was profiled.");
  if (!recording.profiles) return add_notes(recording.notes, results);
  Explanation explanation = explain_recording(*recording.profiles, recording, *profiled, results);
  append(explanation.notes, recording.notes);
  add_locations(explanation, *recording.profiles, files);
  attach(std::move(explanation), results);
}

template <class Explain>
void try_to_explain(const Regressions& results, Explain explain) {
  try {
    if (!results.empty()) explain();
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    add_notes({"It could not be explained: " + printable_line(error.what()) + "."}, results);
  }
}

bool wants_a_cause(const Result& result) {
  return result.verdict == Verdict::regressed && result.action != Action::ignore;
}

}  // namespace

void add_causes(std::vector<Result>& results, const std::vector<const Measured*>& sources,
                const Measurements& measurements, execute::Executor* profiler,
                const BothSnapshots& files, Progress& progress) {
  std::map<const Measured*, Regressions> regressed;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (wants_a_cause(results[i]) && !sources[i]->fault)
      regressed[sources[i]].push_back(&results[i]);
  }
  for (const auto& each : regressed) {
    const Measured& measured = *each.first;
    try_to_explain(each.second, [&] {
      if (measured.profiles) {
        attach(explain::compare_profiles(*measured.profiles, {.paired = true}), each.second);
      } else if (profiler != nullptr) {
        profile_benchmark(measured, measurements, each.second, *profiler, files, progress);
      }
    });
  }
}

void add_causes(std::vector<Result>& results, const Profiles& profiles) {
  Regressions regressed;
  for (Result& result : results) {
    if (wants_a_cause(result)) regressed.push_back(&result);
  }
  try_to_explain(regressed, [&] { attach(explain::compare_profiles(profiles, {}), regressed); });
}

}  // namespace perfgate::app
