#include "workload/harness/pace.hpp"

#include <algorithm>
#include <cmath>

#include "stats/descriptive.hpp"

namespace perfgate::workload {
namespace {

constexpr std::size_t rounds_in_a_trial = 24;
constexpr std::size_t rounds_in_a_long_trial = 4 * rounds_in_a_trial;

// Null if it failed or was skipped.
const std::vector<double>* times_in(const Run& trial) {
  const auto& readings = trial.figures.results.readings;
  return trial.fault || readings.empty() || readings.front().values.empty()
             ? nullptr
             : &readings.front().values;
}

// How many rounds came before the first three that are near the last ones. Empty if the trial did
// not have as many rounds as it was given, as a benchmark may keep its own.
std::optional<std::size_t> cold_rounds(const Run& trial, std::size_t rounds) {
  constexpr double near_enough = 1.2;
  const std::vector<double>* const times = times_in(trial);
  if (times == nullptr || times->size() != rounds) return std::nullopt;
  std::vector<double> last(times->end() - static_cast<std::ptrdiff_t>(rounds / 3), times->end());
  std::ranges::sort(last);
  // A machine with two speeds shows the slower in some of the last rounds too.
  const double steady = std::max(near_enough * stats::median(last), last[last.size() * 3 / 4]);
  return std::search_n(times->begin(), times->end(), 3, steady, std::less_equal()) - times->begin();
}

// Each is a turn, and many short turns are sharper than a few long ones. But a benchmark may have a
// slow set-up for each round, or one slow call.
std::size_t rounds_worth_having(const Run& trial, const Length& length) {
  constexpr double most_rounds = 12;
  constexpr double seconds_to_spare = 1.5;
  const double excess =
      trial.usage.wall_seconds / static_cast<double>(length.rounds) - length.seconds;
  return static_cast<std::size_t>(
      std::clamp(seconds_to_spare / std::max(excess, 1e-3), 1.0, most_rounds));
}

void keep_the_last_rounds(Run& trial, std::size_t rounds) {
  for (Reading& reading : trial.figures.results.readings) {
    if (reading.values.size() == rounds)
      reading.values = {stats::mean(std::span(reading.values).subspan(rounds * 2 / 3))};
  }
}

}  // namespace

Length Pace::trial_length() const {
  if (!harness_.needs_its_warm_up_found) return {seconds_};
  return {.seconds = warm_up_round_seconds(), .rounds = rounds_in_a_trial};
}

Length Pace::in_rounds(std::size_t rounds, std::size_t warm_up_rounds) const {
  return {.seconds = seconds_ / static_cast<double>(rounds),
          .rounds = rounds,
          .warm_up_rounds = warm_up_rounds,
          .warm_up_seconds = warm_up_round_seconds()};
}

Length Pace::length_with_the_warm_up_of(const Length& known) const {
  const double seconds = static_cast<double>(known.warm_up_rounds) * known.warm_up_seconds;
  return in_rounds(1, static_cast<std::size_t>(std::ceil(seconds / warm_up_round_seconds())));
}

std::optional<double> Pace::iterations_in(const Run& trial) const {
  const std::vector<double>* const times = times_in(trial);
  if (times == nullptr) return std::nullopt;
  // A shared launch has the count of only its last case.
  const double count = harness_.takes_turns ? std::ceil(seconds_ / std::max(times->front(), 1e-9))
                                            : trial.figures.results.iterations;
  return count >= 1 ? std::optional(count) : std::nullopt;
}

Length Pace::length_after(Sides<Run>& trials, const Try& try_again,
                          std::vector<std::string>& notes) const {
  if (!harness_.needs_its_warm_up_found) {
    // The slower side sets the count, so that no regression can make a launch endless.
    std::optional<double> least;
    for (const Side side : both_sides) {
      if (const auto count = iterations_in(trials[side]))
        least = std::min(*count, least.value_or(*count));
    }
    return {seconds_, static_cast<std::uint64_t>(least.value_or(0))};
  }

  // The side that is slower to settle sets it for both.
  std::size_t most = 0;
  std::optional<std::size_t> rounds;
  for (const Side side : both_sides) {
    Length length = trial_length();
    auto cold = cold_rounds(trials[side], length.rounds);
    const std::size_t worth = rounds_worth_having(trials[side], length);
    rounds = std::min(worth, rounds.value_or(worth));
    if (cold > length.rounds / 2) {
      length.rounds = rounds_in_a_long_trial;
      const Run longer = try_again(side, length);
      cold = cold_rounds(longer, length.rounds);
      if (cold) trials[side].figures = longer.figures;
    }
    if (!cold) continue;
    keep_the_last_rounds(trials[side], length.rounds);
    if (*cold > length.rounds / 2) {
      add_once(notes,
               "It was still getting faster after its warm-up. A longer min_sample_time lengthens "
               "that too.");
    }
    constexpr std::size_t spare_rounds = 2;
    most = std::max(most, *cold + spare_rounds);
  }
  return in_rounds(most > 0 ? rounds.value_or(1) : 1, most);
}

double usual_sample_seconds(const HarnessProgram& program, std::size_t cases, bool takes_turns) {
  // A program that is slow to start may as well measure for as long, unless turns or lockstep can
  // make a short sample sharp.
  constexpr double longest = 0.5;
  double share_of_start = program.harness->timed_part != nullptr ? 0.25 : 1;
  if (takes_turns) share_of_start = 0.05;
  return std::clamp(share_of_start * program.startup_seconds / static_cast<double>(cases),
                    program.harness->sample_seconds.value_or(0), longest);
}

void average_rounds(formats::Results& results, const Length& length) {
  if (length.warm_up_rounds == 0) return;
  for (Reading& reading : results.readings) {
    if (reading.values.size() != length.rounds * length.processes) continue;
    const std::vector<double> rounds = std::exchange(reading.values, {});
    for (std::size_t first = 0; first < rounds.size(); first += length.rounds)
      reading.values.push_back(stats::mean(std::span(rounds).subspan(first, length.rounds)));
  }
}

Run run_of_one_process(Run launch, std::size_t process, std::size_t processes) {
  for (Reading& reading : launch.figures.results.readings) {
    if (reading.values.size() == processes) reading.values = {reading.values[process]};
  }
  return launch;
}

}  // namespace perfgate::workload
