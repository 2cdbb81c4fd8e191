#include "gate/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/profiles/profiles.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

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
    explanation.suggestion =
        "No function's share grew by more than the noise, so the profile cannot tell which got "
        "slower.";
  } else {
    const RegionChange& first = explanation.slower.front();
    explanation.suggestion =
        fmt::format("The share of {} grew most, from {:.1f}% to {:.1f}%.", quote(first.name),
                    100 * first.cost.base / length, 100 * first.cost.head / length);
  }
  return explanation;
}

// Whether it measured its CPU time, and that did not regress.
bool kept_its_cpu_time(const measure::Measured& measured, const Regressions& results) {
  return std::any_of(measured.series.begin(), measured.series.end(),
                     [](const Series& each) { return each.subject.metric.name == "cpu_time"; }) &&
         std::none_of(results.begin(), results.end(),
                      [](const Result* each) { return each->metric == "cpu_time"; });
}

Explanation explain_recording(const Profiles& profiles, bool fixes_its_work,
                              const measure::Measured& measured, const Regressions& results) {
  const config::Benchmark& benchmark = *measured.benchmark;
  const Result& result = *results.front();
  Explanation explanation = explain::compare_profiles(profiles, {.paired = true});
  const double ratio = 1 + result.change.value_or(0);
  const double loss = (result.better == Direction::higher ? 1 / ratio : ratio) - 1;
  const bool unseen = change_between(explanation.total).value_or(0) < loss / 4;
  const bool own_figure = benchmark.find_pattern(result.metric) != nullptr;
  if (!fixes_its_work &&
      (benchmark.harness_case || (own_figure && unseen && ran_for_a_set_time(explanation)))) {
    explanation = explain_by_shares(profiles);
  } else if (!benchmark.format.empty() && !fixes_its_work) {
    explanation.notes.emplace_back(
        "This is a profile of the whole program. If that runs each benchmark for a set time, it "
        "hides the change; use 'harness' where it applies.");
  }
  if (benchmark.timed ? unseen : benchmark.harness_case && kept_its_cpu_time(measured, results)) {
    explanation.notes.emplace_back(
        "Its work grew by far less than its time did, which suggests waiting or lost "
        "parallelism: a profile shows neither.");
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
  const measure::Recording recording = measured.record();
  if (!recording.profiles) return add_notes(recording.notes, results);
  Explanation explanation =
      explain_recording(*recording.profiles, recording.fixes_its_work, measured, results);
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
                bool profile_others, Progress& progress, Report& report) {
  std::multimap<Identity, Result*> regressed;
  for (std::size_t i = 0; i < suite.size(); ++i) {
    if (wants_a_cause(report.results[i]))
      regressed.emplace(suite[i].subject.identity(), &report.results[i]);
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

void add_causes(const Profiles& profiles, Report& report) {
  Regressions results;
  for (Result& result : report.results) {
    if (wants_a_cause(result)) results.push_back(&result);
  }
  try_to_explain(results, [&] { attach(explain::compare_profiles(profiles, {}), results); });
}

void explain_files(const Request& request, Report& report) {
  Profiles profiles;
  for (const Side side : both_sides) {
    report.sources[side].name = request.names[side];
    profiles[side] =
        formats::combine(formats::read_profile_runs(request.format, request.names[side]), true);
  }
  report.explanation = explain::compare_profiles(profiles, request.explaining);
  report.verdict = Outcome::pass;
}

}  // namespace perfgate::gate
