// Each test prints its rates. docs/statistics.md has the command that shows them.

#include <fmt/format.h>

#include "calibration/simulation.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace perfgate::testing {
namespace {

double shown(double rate, const std::string& noise, const Experiment& experiment) {
  fmt::print("{:<26} {:<18} {:>3} metrics {:>5} runs  {:.2f}%\n", noise,
             experiment.policy.substr(0, experiment.policy.find('\n')), experiment.metrics,
             experiment.runs, 100 * rate);
  return rate;
}

// With a threshold of 0% the interval alone stands between noise and a false alarm.
void check_false_alarms(const std::string& name, const std::vector<Noise>& noises,
                        std::size_t metrics, std::size_t runs) {
  for (const char* const keys : {"threshold = '5%'", "threshold = '0%'"}) {
    const Experiment experiment{.policy = keys, .metrics = metrics, .runs = runs};
    CHECK(shown(simulate(noises, experiment).failed, name, experiment) <= 0.01);
  }
}

void check_misses(const Noise& noise) {
  for (const double threshold : {0.05, 0.01}) {
    const Experiment experiment{.policy = fmt::format("threshold = '{}%'", 100 * threshold),
                                .change = 2 * threshold,
                                .runs = 2000};
    CHECK(shown(simulate({noise}, experiment).ok, noise.name, experiment) <= 0.01);
  }
}

void check_five_runs(const Noise& noise) {
  for (const std::size_t metrics : {1U, 20U}) {
    const Experiment experiment{.policy = "runs = 5", .metrics = metrics, .change = 0.3};
    CHECK(shown(simulate({noise}, experiment).regressed, noise.name, experiment) >= 0.95);
  }
}

}  // namespace

TEST_CASE("unchanged code fails at most 1% of runs with 1 metric", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.05)) check_false_alarms(noise.name, {noise}, 1, 5000);
}

TEST_CASE("unchanged code fails at most 1% of runs with 20 metrics", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.05)) check_false_alarms(noise.name, {noise}, 20, 1000);
}

TEST_CASE("unchanged code fails at most 1% of runs with 500 metrics", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.05)) check_false_alarms(noise.name, {noise}, 500, 200);
}

TEST_CASE("unchanged code fails at most 1% of runs over every early look", "[calibration]") {
  const Experiment experiment{.policy = "threshold = '0%'\ntime_limit = '1h'", .runs = 1000};
  for (const Noise& noise : made_up_noise(0.05)) {
    CHECK(shown(simulate({noise}, experiment).failed, noise.name, experiment) <= 0.01);
  }
}

TEST_CASE("unchanged code fails at most 1% of runs on recorded noise", "[calibration]") {
  const auto folder = reference_folder("noise");
  if (!folder) return;
  const auto noises = recorded_noise(*folder);
  REQUIRE_FALSE(noises.empty());
  for (const Noise& noise : noises) check_false_alarms(noise.name, {noise}, 1, 2000);
  check_false_alarms("all", noises, 20, 1000);
  check_false_alarms("all", noises, 500, 200);
}

TEST_CASE("the default schedule keeps both promises where lockstep engages", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.05)) {
    Experiment experiment{.policy = "threshold = '1%'", .launch_seconds = 0.1};
    const Rates unchanged = simulate({noise}, experiment);
    CHECK(shown(unchanged.in_lockstep, noise.name, experiment) >= 0.9);
    CHECK(shown(unchanged.failed, noise.name, experiment) <= 0.01);
    experiment.change = 0.02;
    CHECK(shown(simulate({noise}, experiment).ok, noise.name, experiment) <= 0.01);
  }
}

TEST_CASE("twice the threshold is ok in at most 1% of runs", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.1)) check_misses(noise);
}

TEST_CASE("twice the threshold is ok in at most 1% of runs on recorded noise", "[calibration]") {
  const auto folder = reference_folder("noise");
  if (!folder) return;
  const auto noises = recorded_noise(*folder);
  REQUIRE_FALSE(noises.empty());
  for (const Noise& noise : noises) check_misses(noise);
}

TEST_CASE("five runs with 2% noise catch 30%", "[calibration]") {
  for (const Noise& noise : made_up_noise(0.02)) check_five_runs(noise);
}

TEST_CASE("the gate does reach verdicts in the simulation", "[calibration]") {
  const auto noises = made_up_noise(0.02);
  CHECK(simulate(noises, {.metrics = 20, .runs = 200}).ok >= 0.95);
  CHECK(simulate(noises, {.metrics = 20, .change = 0.1, .runs = 200}).regressed >= 0.95);
}

}  // namespace perfgate::testing
