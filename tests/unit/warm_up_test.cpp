#include "stats/warm_up.hpp"

#include <cmath>
#include <functional>

#include "calibration/simulation.hpp"
#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

// Forty values with 1% noise around level(i).
stats::WarmUp warm_up_of(const std::function<double(int)>& level, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<double> values(40);
  for (int i = 0; i < 40; ++i) values[i] = level(i) * (1 + 0.01 * random.normal());
  return stats::find_warm_up(values);
}

}  // namespace

TEST_CASE("warm-up ends at a step or where a decay meets the noise") {
  const auto step = warm_up_of([](int i) { return i < 7 ? 200 : 100; });
  CHECK(step.length == 7);
  CHECK_FALSE(step.never_settles);
  const auto decay = warm_up_of([](int i) { return 100 + 100 * std::pow(0.5, i); });
  CHECK((decay.length >= 5 && decay.length <= 7));
  CHECK_FALSE(decay.never_settles);
}

TEST_CASE("a steady series has no warm-up and is seldom flagged") {
  std::size_t dropped = 0;
  int flagged = 0;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const auto found = warm_up_of([](int i) { return i == 25 ? 300 : 100; }, seed);
    dropped += found.length;
    flagged += found.never_settles ? 1 : 0;
  }
  CHECK(dropped < 50);
  CHECK(flagged <= 5);
}

TEST_CASE("a series that keeps moving never settles") {
  CHECK(stats::find_warm_up(std::vector<double>{100, 103, 106, 109, 112, 115, 118, 121, 124})
            .never_settles);
  CHECK(warm_up_of([](int i) { return 200 - 3 * i; }).never_settles);
  CHECK(warm_up_of([](int i) { return 100 + 0.5 * i; }).never_settles);
  CHECK(warm_up_of([](int i) { return i < 25 ? 200 : 100; }).never_settles);
}

}  // namespace perfgate::testing
