#include "gate/causes.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/profiles.hpp"

namespace perfgate::gate {
namespace {

using Regressions = std::vector<Result*>;

bool is_of_speed(const Result& result) {
  return result.unit == "s" || result.unit.ends_with("/s") ||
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
  for (Result* const result : results)
    result->notes.insert(result->notes.end(), notes.begin(), notes.end());
}

// A run of a set length gives up in one function what it spends more in another.
bool ran_for_a_set_time(const Explanation& explanation) {
  const auto sum = [](const std::vector<RegionChange>& regions) {
    return std::accumulate(
        regions.begin(), regions.end(), 0.0,
        [](double so_far, const auto& each) { return so_far + std::abs(each.delta()); });
  };
  return sum(explanation.faster) >= sum(explanation.slower) / 2;
}

Explanation explain_recording(explain::Profiles profiles, const config::Benchmark& benchmark,
                              const Result& result) {
  const explain::Terms terms{.paired = true};
  Explanation explanation = explain::compare_profiles(profiles, terms);
  const double ratio = 1 + result.change.value_or(0);
  const double cost_ratio = result.better == Direction::higher ? 1 / ratio : ratio;
  const double seen = change_between(explanation.total).value_or(0);
  const bool unseen = cost_ratio > 1 && seen < (cost_ratio - 1) / 4;
  const bool own_figure = benchmark.find_pattern(result.metric) != nullptr;
  if (ratio > 0 &&
      (benchmark.harness_case || (own_figure && unseen && ran_for_a_set_time(explanation)))) {
    explain::rescale(profiles.head, explanation.total.base * cost_ratio);
    explain::rescale(profiles.base, explanation.total.base);
    explanation = explain::compare_profiles(profiles, terms);
    explanation.notes.emplace_back(
        "The benchmark sets its own length, so head's profile was scaled by the measured change. "
        "That takes the whole change for work, and the whole launch for the benchmark.");
  } else if (!benchmark.format.empty()) {
    explanation.notes.emplace_back(
        "This is a profile of the whole program. If that runs each benchmark for a set time, it "
        "hides the change; use 'harness' where it applies.");
  } else if (unseen && benchmark.timed) {
    explanation.notes.emplace_back(
        "The profile grew by far less than the result did, which suggests waiting or lost "
        "parallelism: it shows neither.");
  }
  return explanation;
}

void profile_benchmark(const measure::Measured& measured, Regressions results, Progress& progress) {
  const auto rest = std::stable_partition(
      results.begin(), results.end(), [](const Result* result) { return is_of_speed(*result); });
  add_notes({"--explain profiles time, and cannot say why this metric changed."},
            {rest, results.end()});
  results.erase(rest, results.end());
  if (results.empty() || !measured.record) return;

  progress.step("profiling " + printable_line(measured.benchmark->title()));
  measure::Recording recording = measured.record();
  if (!recording.profiles) return add_notes(recording.notes, results);
  Explanation explanation =
      explain_recording(std::move(*recording.profiles), *measured.benchmark, *results.front());
  explanation.notes.insert(explanation.notes.end(), recording.notes.begin(), recording.notes.end());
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

void add_causes(const std::vector<measure::Measured>& all, const std::vector<Series>& suite,
                bool profile_others, Progress& progress, Comparison& comparison) {
  std::multimap<Identity, Result*> regressed;
  for (std::size_t i = 0; i < suite.size(); ++i) {
    if (wants_a_cause(comparison.results[i]))
      regressed.emplace(suite[i].subject.identity(), &comparison.results[i]);
  }
  for (const measure::Measured& measured : all) {
    Regressions results;
    for (const Series& series : measured.series) {
      while (const auto node = regressed.extract(series.subject.identity()))
        results.push_back(node.mapped());
    }
    std::sort(results.begin(), results.end());
    if (measured.fault) continue;
    try_to_explain(results, [&] {
      if (measured.profiles) {
        attach(explain::compare_profiles(*measured.profiles, {.paired = true}), results);
      } else if (profile_others) {
        profile_benchmark(measured, results, progress);
      }
    });
  }
}

void add_causes(const explain::Profiles& profiles, Comparison& comparison) {
  Regressions results;
  for (Result& result : comparison.results) {
    if (wants_a_cause(result)) results.push_back(&result);
  }
  try_to_explain(results, [&] { attach(explain::compare_profiles(profiles, {}), results); });
}

void explain_files(const Request& request, Comparison& comparison) {
  explain::Profiles profiles;
  for (const Side side : both_sides) {
    comparison.sources[side].name = request.names[side];
    profiles[side] =
        formats::combine(formats::read_profile_runs(request.format, request.names[side]), true);
  }
  comparison.explanation = explain::compare_profiles(profiles, request.explaining);
  comparison.verdict = Outcome::pass;
}

}  // namespace perfgate::gate
