// Each test prints its rates, which docs/history.md has.

#include "stats/change_points.hpp"

#include <fmt/format.h>

#include <random>

#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

constexpr int trends_simulated = 2000;

enum class Scatter { normal, spiky, wandering, with_a_spell };

// Around 100, with a standard deviation of 1 before any spikes, and 3 higher from `step` on.
std::vector<double> simulated_trend(std::mt19937_64& random, Scatter scatter, std::size_t length,
                                    std::size_t step) {
  std::normal_distribution<double> normal;
  std::vector<double> values;
  double noise = 0;
  for (std::size_t i = 0; i < length; ++i) {
    noise = scatter == Scatter::wandering ? 0.5 * noise + 0.866 * normal(random) : normal(random);
    if (scatter == Scatter::with_a_spell && i % 90 >= 74) noise *= 10;
    const double spike = scatter == Scatter::spiky && random() % 50 == 0 ? 20 : 0;
    values.push_back(100 + noise + spike + (i >= step ? 3 : 0));
  }
  return values;
}

double share_with_a_step(Scatter scatter, std::size_t length) {
  std::mt19937_64 random(length);
  double found = 0;
  for (int trend = 0; trend < trends_simulated; ++trend)
    found += stats::find_steps(simulated_trend(random, scatter, length, length)).empty() ? 0 : 1;
  fmt::print("scatter {}, {} flat points: {:.2f}%\n", static_cast<int>(scatter), length,
             100 * found / trends_simulated);
  return found / trends_simulated;
}

}  // namespace

TEST_CASE("change points are rare in flat trends") {
  for (const std::size_t length : {10U, 30U, 200U})
    CHECK(share_with_a_step(Scatter::normal, length) <= 0.01);
  CHECK(share_with_a_step(Scatter::spiky, 200) <= 0.01);
  CHECK(share_with_a_step(Scatter::wandering, 200) <= 0.1);
  for (const std::size_t length : {90U, 150U})
    CHECK(share_with_a_step(Scatter::with_a_spell, length) <= 0.02);
}

TEST_CASE("change points are found in a noisy spell if they stand out from it") {
  std::mt19937_64 random(1);
  std::vector<double> values = simulated_trend(random, Scatter::with_a_spell, 90, 90);
  for (std::size_t i = 82; i < values.size(); ++i) values[i] *= 3;
  CHECK(stats::find_steps(values) == std::vector<std::size_t>{82});
}

TEST_CASE("change points lie within two commits of a step of three deviations") {
  for (const Scatter scatter : {Scatter::normal, Scatter::spiky}) {
    std::mt19937_64 random(1 + static_cast<unsigned>(scatter));
    double placed = 0;
    for (int trend = 0; trend < trends_simulated; ++trend) {
      const std::size_t step = 5 + random() % 191;
      const auto found = stats::find_steps(simulated_trend(random, scatter, 200, step));
      placed += found.size() == 1 && found[0] + 2 >= step && found[0] <= step + 2 ? 1 : 0;
    }
    fmt::print("scatter {}, placed: {:.2f}%\n", static_cast<int>(scatter),
               100 * placed / trends_simulated);
    CHECK(placed / trends_simulated >= 0.95);
  }
}

}  // namespace perfgate::testing
