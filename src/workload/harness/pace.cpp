#include "workload/harness/pace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "stats/descriptive.hpp"

namespace perfgate::workload {
namespace {

using WarmUp = Harness::WarmUp;

// Seconds: for all the cases of a survey, and the least for one.
constexpr double usual_survey = 5;
constexpr double least_horizon = 0.1;
constexpr double fixed_warm_up = 0.1;
// A harness that warms up for a set time keeps the time of every call, and takes longer for that.
constexpr double least_iteration_that_is_kept = 1e-6;
constexpr auto most_warm_up_calls =
    static_cast<std::uint64_t>(fixed_warm_up / least_iteration_that_is_kept);
constexpr std::size_t rounds_to_find_a_warm_up = 24;
// A first call that takes so many times as long as the others does some set-up.
constexpr double lazy_factor = 3;

// How many rounds came before the first three that are near the last ones. A benchmark that kept
// its own few rounds has none.
std::size_t cold_rounds(const std::vector<double>& times) {
  constexpr double near_enough = 1.2;
  if (times.size() < rounds_to_find_a_warm_up) return 0;
  std::vector<double> last(times.end() - std::ssize(times) / 3, times.end());
  std::ranges::sort(last);
  // A machine with two speeds shows the slower in some of the last rounds too.
  const double steady = std::max(near_enough * stats::median(last), last[last.size() * 3 / 4]);
  return std::search_n(times.begin(), times.end(), 3, steady, std::less_equal()) - times.begin();
}

bool settles_late(const std::vector<double>& times) {
  return cold_rounds(times) > times.size() / 2;
}

}  // namespace

Pacer::Pacer(const HarnessProgram& program, std::size_t cases, double start_up_seconds,
             double set_up_seconds)
    : harness_(*program.harness),
      asked_(program.program.min_sample_time),
      brief_(program.listings.head.takes_whole_seconds ? 1 : harness_.brief_seconds),
      screen_(program.listings.head.takes_whole_seconds ? 1 : harness_.screen_seconds),
      usual_(std::max(harness_.default_seconds, asked_.value_or(0))),
      horizon_(std::max(
          {std::min(usual_, std::max(usual_survey / static_cast<double>(cases), least_horizon)),
           asked_.value_or(brief_), program.listings.head.authors_seconds})),
      start_up_seconds_(start_up_seconds),
      set_up_seconds_(set_up_seconds / static_cast<double>(cases)) {}

Length Pacer::surveying(double horizon, bool is_second) const {
  if (harness_.warm_up == WarmUp::its_own) return {horizon};
  if (harness_.warm_up == WarmUp::fixed)
    return {.seconds = horizon, .warm_up_iterations = most_warm_up_calls};
  const std::size_t rounds = rounds_to_find_a_warm_up * (is_second ? 4 : 1) +
                             static_cast<std::size_t>(horizon_ / round_seconds);
  return {.seconds = static_cast<double>(rounds) * round_seconds, .rounds = rounds};
}

bool Pacer::needs_a_second_survey(const CaseRun& surveyed) const {
  const Reading* const time = surveyed.time();
  if (time == nullptr || surveyed.run.fault) return false;
  if (harness_.warm_up == WarmUp::found) return settles_late(time->values);
  // A plugin leaves the first call out by itself.
  if (harness_.plugin || horizon_ >= usual_) return false;
  return time->iterations == 1
             ? surveyed.first_call < usual_
             : surveyed.first_call > std::max(lazy_factor * time->values.front(), horizon_ / 50);
}

void Pacer::learn_from(CaseRun& surveyed, bool was_second, Pace& pace,
                       std::vector<std::string>& notes) const {
  const bool finds_warm_up = harness_.warm_up == WarmUp::found;
  pace.horizon = std::max({pace.horizon, horizon_, was_second && !finds_warm_up ? usual_ : 0});
  if (surveyed.time() == nullptr) return;
  if (const std::vector<double> times = surveyed.time()->values;
      finds_warm_up && times.size() >= rounds_to_find_a_warm_up) {
    constexpr std::size_t spare_rounds = 2;
    const std::size_t cold = std::min(cold_rounds(times), times.size() * 2 / 3);
    if (settles_late(times)) {
      add_once(notes,
               "It was still getting faster after its warm-up. A longer min_sample_time "
               "lengthens that too.");
    }
    pace.warm_up_rounds = std::max(pace.warm_up_rounds, cold + spare_rounds);
    for (Reading& reading : surveyed.run.figures.results.readings) {
      if (reading.values.size() == times.size())
        reading.values.erase(reading.values.begin(),
                             reading.values.begin() + static_cast<std::ptrdiff_t>(cold));
    }
  }
  if (finds_warm_up) average_rounds(surveyed.run.figures.results);

  const double iteration = stats::median(surveyed.time()->values);
  pace.iteration = std::max(pace.iteration, iteration);
  const double count = harness_.plugin ? 0 : surveyed.time()->iterations;
  pace.counted_iteration =
      std::max({pace.counted_iteration, iteration, count > 0 ? pace.horizon / count : 0});
  pace.has_a_fixed_count = pace.has_a_fixed_count || (surveyed.has_a_fixed_count && !finds_warm_up);
  pace.least_seconds = std::max(pace.least_seconds, surveyed.least_seconds);
  if (!harness_.plugin && surveyed.first_call > lazy_factor * iteration)
    pace.least_round = std::max(pace.least_round, lazy_factor * surveyed.first_call);
  if (harness_.least_round != nullptr)
    pace.least_round =
        std::max(pace.least_round, harness_.least_round(surveyed.run.figures.results));
}

// A slow case gets few rounds. Fewer than three could not outvote an interruption.
std::size_t Pacer::rounds_in(double seconds, const Pace& pace) const {
  constexpr std::size_t few = 3;
  // A plugin's rounds only divide its calls. Other rounds are each set up, and are worth more time.
  const double fit =
      harness_.plugin
          ? seconds / pace.iteration
          : std::max(seconds, brief_) /
                std::max({pace.iteration, pace.least_round, pace.least_seconds, set_up_seconds_});
  if (pace.has_a_fixed_count) return 1;
  if (fit >= static_cast<double>(harness_.most_rounds)) return harness_.most_rounds;
  return fit >= few ? few : 1;
}

Length Pacer::lasting(double seconds, std::size_t rounds, const Pace& pace) const {
  const bool is_fixed = harness_.warm_up == WarmUp::fixed;
  const auto iterations_in = [&](double time) {
    return static_cast<std::uint64_t>(std::ceil(
        time / std::max(pace.counted_iteration, is_fixed ? least_iteration_that_is_kept : 1e-10)));
  };
  // A case that was skipped has no pace.
  if (pace.iteration <= 0) return {seconds};
  return {seconds, iterations_in(seconds / static_cast<double>(rounds)),
          is_fixed ? iterations_in(std::max(fixed_warm_up, asked_.value_or(0))) : 0,
          pace.warm_up_rounds, rounds};
}

Length Pacer::length_of(const Pace& pace, Way way, bool is_briefest, std::size_t cases) const {
  if (way.is_long) {
    const bool is_one_call = pace.iteration >= pace.horizon;
    return {.seconds = pace.horizon,
            .iterations = is_one_call ? 1U : 0U,
            .warm_up_iterations = is_one_call ? 0 : of_the_survey().warm_up_iterations,
            .warm_up_rounds = pace.warm_up_rounds,
            .rounds = harness_.warm_up == WarmUp::found ? rounds_in(pace.horizon, pace) : 1};
  }
  // A program that is slow to start may as well measure for a part of that time.
  const double for_the_start = std::min(start_up_seconds_ / 5 / static_cast<double>(cases), 0.5);
  const double usual = is_briefest ? screen_ : way.is_whole ? std::sqrt(screen_ * brief_) : brief_;
  const double seconds = asked_.value_or(std::max(usual, for_the_start));
  const bool is_in_one_piece = way.is_whole || (asked_ && harness_.warm_up != WarmUp::found);
  const std::size_t rounds = is_in_one_piece ? 1 : rounds_in(seconds, pace);
  Length length =
      lasting(std::max(seconds, static_cast<double>(rounds) * pace.least_round), rounds, pace);
  if (is_briefest && !asked_) length.warm_up_iterations = (length.warm_up_iterations + 3) / 4;
  // Cases of about one pace can then have one count.
  if (is_briefest && !harness_.plugin && length.iterations > 0)
    length.iterations = std::bit_floor(length.iterations * 3 / 2);
  return length;
}

// The harness's own start should be a small part of a profile.
Length Pacer::of_a_profile(const Pace& pace, bool is_long) const {
  const double usual = length_of(pace, {.is_long = is_long}, false, 1).seconds;
  return lasting(std::max(std::clamp(start_up_seconds_, 0.25, 1.0), usual), 1, pace);
}

std::string Pacer::kin_of(const Pace& pace) const {
  // Each kin costs a start.
  constexpr double quick_start = 0.02;
  if (harness_.plugin) return {};
  const Length length = length_of(pace, {}, true, 2);
  const bool by_count = harness_.takes_counts && start_up_seconds_ < quick_start;
  return fmt::format(
      " {} {:.0f}", length.rounds,
      by_count ? static_cast<double>(length.iterations) : 2 * std::log2(length.seconds));
}

double Pacer::seconds_of(const Pace& pace, const Length& length) const {
  return std::max({length.seconds,
                   std::max(harness_.fewest_iterations, static_cast<double>(length.rounds)) *
                       pace.iteration,
                   pace.least_seconds}) +
         static_cast<double>(length.warm_up_rounds) * round_seconds +
         (harness_.warm_up == WarmUp::fixed ? fixed_warm_up : 0);
}

bool Pacer::is_always_long(const Pace& pace) const {
  return std::max({asked_.value_or(brief_), pace.least_round,
                   harness_.fewest_iterations * pace.iteration}) >= pace.horizon;
}

void average_rounds(formats::Results& results) {
  for (Reading& reading : results.readings) reading.values = {stats::mean(reading.values)};
}

}  // namespace perfgate::workload
