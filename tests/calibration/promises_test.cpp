#include <fmt/format.h>

#include <boost/math/distributions/binomial.hpp>

#include <cmath>
#include <cstdlib>

#include "calibration/simulation.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "util/text.hpp"

// Each test prints its rates. docs/measured.md has the command that shows them.
namespace perfgate::testing {
namespace {

using Noises = std::vector<Noise>;

// Of the time that a pair's two launches differ by 5%.
const double run_noise_for_5_percent = 0.05 / std::sqrt(2.0);

// $PERFGATE_EFFORT multiplies the runs, for the published figures.
std::size_t runs_for(std::size_t usual) {
  const char* const effort = std::getenv("PERFGATE_EFFORT");
  return usual * (effort != nullptr ? std::stoul(effort) : 1);
}

// Each made-up kind, a flickering count, and if they are there, the recordings in turn.
std::vector<Noises> every_noise(double deviation) {
  std::vector<Noises> all;
  for (const Noise& noise : made_up_noise(deviation)) all.push_back({noise});
  all.push_back({flickering_count()});
  if (const fs::path folder = reference_path("noise"); fs::is_directory(folder))
    all.push_back(recorded_noise(folder));
  return all;
}

Noises all_noises(double deviation) {
  Noises all;
  for (const Noises& some : every_noise(deviation)) all.insert(all.end(), some.begin(), some.end());
  return all;
}

// Whether a true rate of 1% would give so low a one in under 5% of such experiments.
bool is_surely_rare(double rate, std::size_t runs) {
  const auto count = static_cast<double>(runs);
  return boost::math::cdf(boost::math::binomial(count, 0.01), std::round(rate * count)) < 0.05;
}

Rates shown(const Noises& noises, const Experiment& experiment) {
  const Rates rates = simulate(noises, experiment);
  fmt::print(
      "{:<22} {:<44} {:>3} metrics {:>+4.0f}% {:>5} runs: exit 0 {:6.2f}%, 1 {:6.2f}%, 3 {:6.2f}%; "
      "ok {:6.2f}%, in lockstep {:3.0f}%, {:.0f} s\n",
      noises.size() > 1 ? fmt::format("{} noises", noises.size()) : noises.front().name,
      replace_all(experiment.policy, "\n", ", "), experiment.metrics, 100 * experiment.change,
      experiment.runs, 100 * rates.passed, 100 * rates.failed,
      100 * std::abs(1 - rates.passed - rates.failed), 100 * rates.ok, 100 * rates.in_lockstep,
      rates.seconds);
  return rates;
}

// With a threshold of 0% the interval alone stands between noise and a false alarm.
void check_false_alarms(std::size_t metrics, std::size_t usual_runs, bool in_lockstep) {
  const std::size_t runs = runs_for(usual_runs);
  constexpr double limit = 0.01 + 1e-9;
  const std::vector<std::string> policies =
      in_lockstep
          ? std::vector<std::string>{"", "runs = 5\nschedule = 'lockstep'",
                                     "runs = 10\nschedule = 'lockstep'"}
          : std::vector<std::string>{"", "runs = 5", "runs = 10", "threshold = '0%'\novertime = 2"};
  for (const Noises& noises : every_noise(0.05)) {
    for (const std::string& keys : policies) {
      const Rates rates =
          shown(noises, {keys, metrics, 0, runs, in_lockstep ? std::optional(0.1) : std::nullopt});
      CHECK((keys.empty() ? 1 - rates.passed : rates.failed) <= limit);
      if (in_lockstep && keys.empty()) CHECK(rates.in_lockstep >= 0.8);
    }
  }
}

// The rungs of a harness's ladder.
constexpr std::array rungs{Way{false, false}, Way{false, true}, Way{true, false}, Way{true, true}};

Rates shown_for_a_harness(const Noises& noises, Experiment experiment,
                          const Experiment::Harness& harness) {
  const auto name_of = [](Way way) {
    return fmt::format("{} and {}", way.is_whole ? "whole" : "apart",
                       way.is_long ? "long" : "brief");
  };
  fmt::print("from {}, needs {}{}: ", name_of(harness.start), name_of(harness.needed),
             harness.takes_turns ? ", in turns" : "");
  experiment.harness = harness;
  return shown(noises, experiment);
}

}  // namespace

TEST_CASE("the simulations have the recorded noise too", "[calibration]") {
  if (const auto folder = reference_folder("noise")) CHECK(recorded_noise(*folder).size() >= 5);
}

TEST_CASE("unchanged code fails at most 1% of runs with 1 metric", "[calibration]") {
  check_false_alarms(1, 2000, GENERATE(false, true));
}

TEST_CASE("unchanged code fails at most 1% of runs with 20 metrics", "[calibration]") {
  check_false_alarms(20, 300, GENERATE(false, true));
}

// No stop in 300 runs puts the rate under 1%, with 95% confidence. Each run has all the noises.
TEST_CASE("unchanged code fails at most 1% of runs with 500 metrics", "[calibration]") {
  const std::string keys = GENERATE("", "runs = 5", "runs = 10");
  const Rates rates = shown(all_noises(0.05), {keys, 500, 0, runs_for(300)});
  CHECK(is_surely_rare(keys.empty() ? 1 - rates.passed : rates.failed, runs_for(300)));
}

TEST_CASE("unchanged code fails at most 1% of runs with 500 metrics in lockstep", "[calibration]") {
  const Rates rates = shown(all_noises(0.05), {"", 500, 0, runs_for(300), 0.1});
  CHECK(is_surely_rare(1 - rates.passed, runs_for(300)));
  CHECK(rates.in_lockstep >= 0.8);
}

TEST_CASE("unchanged code fails at most 1% of runs with 100 cases of a harness", "[calibration]") {
  const Rates rates = shown_for_a_harness(all_noises(0.05), {"", 100, 0, runs_for(300)}, {});
  CHECK(is_surely_rare(1 - rates.passed, runs_for(300)));
}

TEST_CASE("the error rates hold on every rung of a harness's ladder", "[calibration]") {
  const Experiment::Harness harness{.start = GENERATE(from_range(rungs)),
                                    .takes_turns = GENERATE(false, true)};
  const Noises noises = made_up_noise(0.05);
  CHECK(shown_for_a_harness(noises, {"", 10, 0, runs_for(300)}, harness).passed >= 0.99);
  CHECK(shown_for_a_harness(noises, {"", 10, 0.2, runs_for(200)}, harness).failed >= 0.95);
  CHECK(shown_for_a_harness(made_up_noise(0.1), {"", 2, 0.1, runs_for(300)}, harness).ok <= 0.01);
}

TEST_CASE("a shortcut neither hides a loss nor makes one up", "[calibration]") {
  const Way needed = GENERATE(from_range(rungs.begin() + 1, rungs.end()));
  // The first fit in one launch, and the second do not.
  const std::size_t cases = GENERATE(5U, 30U);
  // Only a gross gap is looked for in what needs both.
  const double size = needed.is_whole && needed.is_long ? 3 : 0.5;
  const Noises noises = made_up_noise(0.05);
  CHECK(shown_for_a_harness(noises, {"", cases, size, runs_for(100)}, {.needed = needed}).failed >=
        0.95);
  CHECK(shown_for_a_harness(noises, {"", cases, 0, runs_for(100)},
                            {.needed = needed, .false_change = size})
            .passed >= 0.99);
}

TEST_CASE("the error rates hold over layouts", "[calibration]") {
  Experiment experiment{"threshold = '2%'", 2, 0, runs_for(200), 0.1};
  experiment.layout_luck = 0.03;
  if (GENERATE(false, true)) {
    experiment.launch_seconds.reset();
    experiment.harness = Experiment::Harness{};
  }
  const Rates unchanged = shown(made_up_noise(0.02), experiment);
  CHECK(unchanged.failed <= 0.01);
  CHECK(unchanged.over_layouts >= 0.3);
  experiment.change = 0.15;
  CHECK(shown(made_up_noise(0.02), experiment).failed >= 0.95);
}

TEST_CASE("five very noisy pairs in the time limit stop few and pass few wrongly",
          "[calibration]") {
  Experiment experiment{"time_limit = '12s'", 1, 0, runs_for(500)};
  experiment.layout_luck = 0.01;
  for (const Noise& noise : made_up_noise(0.2 / std::sqrt(2.0))) {
    experiment.change = 0;
    // A trimmed mean is least sure of a machine with two speeds.
    CHECK(shown({noise}, experiment).passed >= (noise.name == "two-speed" ? 0.95 : 0.98));
    experiment.change = 0.2;
    CHECK(shown({noise}, experiment).passed <= 0.05);
  }
}

TEST_CASE("unchanged code fails at most 1% of runs over every early look", "[calibration]") {
  const Experiment experiment{.policy = "threshold = '0%'\ntime_limit = '1h'",
                              .runs = runs_for(400)};
  for (const Noise& noise : made_up_noise(0.05)) CHECK(shown({noise}, experiment).failed <= 0.01);
}

TEST_CASE("twice the threshold is ok in at most 1% of runs", "[calibration]") {
  for (const Noises& noises : every_noise(0.1)) {
    // A count that cannot show less than 11% is rightly ok at 2%.
    if (noises.front().name == flickering_count().name) continue;
    for (const double threshold : {0.05, 0.01}) {
      const Experiment experiment{fmt::format("threshold = '{}%'", 100 * threshold), 1,
                                  2 * threshold, runs_for(1000)};
      CHECK(shown(noises, experiment).ok <= 0.01);
    }
  }
  for (const Noise& noise : made_up_noise(0.05))
    CHECK(shown({noise}, {"threshold = '1%'", 1, 0.02, runs_for(300), 0.1}).ok <= 0.01);
}

TEST_CASE("a loss that is just past the threshold is seldom ok", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.1)) {
    CHECK(shown({noise}, {"", 1, 0.06, runs_for(300)}).ok <= 0.02);
    CHECK(shown({noise}, {"time_limit = '1h'", 1, 0.06, runs_for(300)}).ok <= 0.03);
  }
}

TEST_CASE("five runs with 2% noise catch 30%", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.02)) {
    for (const std::size_t metrics : {1U, 20U})
      CHECK(shown({noise}, {"runs = 5", metrics, 0.3, runs_for(500)}).regressed >= 0.95);
  }
}

TEST_CASE("20% in one of ten slow benchmarks fails in at most twice the time", "[calibration]") {
  const std::string keys = GENERATE("", "schedule = 'lockstep'");
  for (const Noises& noises : every_noise(run_noise_for_5_percent)) {
    const Rates unchanged = shown(noises, {keys, 10, 0, runs_for(300), 5});
    const Rates slower = shown(noises, {keys, 10, 0.2, runs_for(300), 5});
    CHECK(slower.failed >= 0.95);
    CHECK(slower.seconds <= 2 * unchanged.seconds);
  }
}

TEST_CASE("20% in five fixed runs passes in at most 5% of runs", "[calibration]") {
  const std::string keys = GENERATE("runs = 5", "runs = 5\nschedule = 'lockstep'");
  for (const Noises& noises : every_noise(run_noise_for_5_percent))
    CHECK(shown(noises, {keys, 30, 0.2, runs_for(200), 5}).passed <= 0.05);
}

TEST_CASE("one run in five that is three times slower passes in at most 10% of runs",
          "[calibration]") {
  const std::string keys = GENERATE("", "schedule = 'interleaved'");
  for (const Noises& noises : every_noise(0.05))
    CHECK(shown(noises, {keys, 1, 0, runs_for(200), 0.1, Experiment::Spikes::on_head}).passed <=
          0.1);
}

TEST_CASE("spikes that both sides have are noise", "[calibration]") {
  for (const Noises& noises : every_noise(0.05))
    CHECK(shown(noises, {"", 1, 0, runs_for(500), {}, Experiment::Spikes::on_both}).passed >= 0.99);
}

TEST_CASE("the gate does reach verdicts in the simulation", "[calibration]") {
  const auto noises = made_up_noise(0.02);
  CHECK(simulate(noises, {.metrics = 20, .runs = 200}).ok >= 0.95);
  CHECK(simulate(noises, {.metrics = 20, .change = 0.1, .runs = 200}).regressed >= 0.95);
}

}  // namespace perfgate::testing
