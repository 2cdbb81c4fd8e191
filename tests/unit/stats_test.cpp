// Expected values are from SciPy 1.10.1; each case names the call.

#include <cmath>

#include "policy/evidence/change.hpp"
#include "stats/distributions.hpp"
#include "stats/intervals.hpp"
#include "stats/tails.hpp"
#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

constexpr std::array a{10.2, 9.8,  10.1, 10.4, 9.7,  10.0, 13.9, 10.3,
                       9.9,  10.2, 10.6, 9.5,  10.1, 10.0, 10.8};
constexpr std::array b{11.0, 10.9, 11.4, 11.1, 10.6, 15.2, 11.2, 10.8,
                       11.5, 11.3, 10.7, 11.9, 11.0, 10.4, 11.6};

// An interval at a test's own p-value just touches zero, if the degrees of freedom are right.
void check_test(const stats::Estimate& estimate, double statistic, double p_value) {
  CHECK_THAT(estimate.centre / estimate.standard_error, near(statistic));
  CHECK(std::abs(estimate.interval(p_value).low) < 1e-8);
}

// Of 15 values, 3 are cut at each end. SciPy has 8 degrees of freedom there, and perfgate 6.5.
stats::Estimate with_textbook_freedom(stats::Estimate estimate) {
  estimate.degrees_of_freedom *= 8 / 6.5;
  return estimate;
}

}  // namespace

TEST_CASE("critical values match t.isf and norm.isf") {
  CHECK_THAT(stats::t_critical(0.05, 1), near(12.706204736432102, 1e-7));
  CHECK_THAT(stats::t_critical(0.01, 4), near(4.604094871415898, 1e-7));
  CHECK_THAT(stats::t_critical(5e-4, 4), near(10.306254681815162, 1e-7));
  CHECK_THAT(stats::t_critical(1e-6, 7), near(15.767009456660094, 1e-7));
  CHECK_THAT(stats::t_critical(0.01, 12.7), near(3.024153929689176, 1e-7));
  CHECK_THAT(stats::t_critical(0.01, 999), near(2.5807596372676285, 1e-7));
  CHECK_THAT(stats::normal_critical(0.01), near(2.575829303548901));
}

TEST_CASE("the sign test matches binomtest") {
  CHECK_THAT(stats::chance_of_at_least(8, 8, 0.5), near(0.00390625));
  CHECK_THAT(stats::chance_of_at_least(15, 20, 0.5), near(0.020694732666015625));
  CHECK_THAT(stats::chance_of_at_least(60, 100, 0.5), near(0.02844396682049044));
  CHECK(stats::chance_of_at_least(0, 0, 0.5) == 1);
}

TEST_CASE("a summary matches mean and median and std and sem") {
  const Summary summary = stats::summarise({a.begin(), a.end()}, {});
  CHECK_THAT(summary.mean, near(10.366666666666669));
  CHECK_THAT(summary.median, near(10.1));
  CHECK_THAT(summary.stddev.value_or(0), near(1.0327955589886446));
  CHECK_THAT(summary.standard_error.value_or(0), near(0.26666666666666666));
  CHECK(stats::median(std::array{4.0, 1.0, 3.0, 2.0}) == 2.5);
}

TEST_CASE("intervals of a mean match t.interval and norm.interval") {
  CHECK_THAT(stats::mean_interval_t(a, 0.05).low, near(9.794723549888822));
  CHECK_THAT(stats::mean_interval_t(a, 0.05).high, near(10.938609783444516));
  CHECK_THAT(stats::mean_interval_normal(a, 0.05).low, near(9.861731973174535));
  CHECK_THAT(stats::mean_interval_normal(a, 0.05).high, near(10.871601360158802));
}

TEST_CASE("a few pairs match ttest_rel on the logarithms") {
  const auto change =
      policy::typical_change({stats::Values(a).first(5), stats::Values(b).first(5)}, true, 0.01);
  const Interval interval = change.fraction_interval().value_or(Interval{});
  CHECK_THAT(change.fraction().value_or(0), near(0.09567067140790823));
  CHECK_THAT(interval.low, near(0.04571661, 1e-6));
  CHECK_THAT(interval.high, near(0.14801105, 1e-6));
}

TEST_CASE("a few unpaired values match ttest_ind with equal_var=False") {
  check_test(stats::trimmed_difference(stats::Values(a).first(6), stats::Values(b).first(8)),
             2.749943677411513, 0.026502623530647453);
}

TEST_CASE("more unpaired values match ttest_ind with trim=0.2") {
  check_test(with_textbook_freedom(stats::trimmed_difference(a, b)), 6.410607647560326,
             1.4604971731899085e-05);
}

TEST_CASE("a trimmed mean matches ttest_ind against zeros with trim=0.2") {
  std::vector<double> differences;
  for (std::size_t i = 0; i < a.size(); ++i) differences.push_back(b.at(i) - a.at(i));
  check_test(with_textbook_freedom(stats::trimmed_mean(differences)), 6.4086209542468024,
             0.00020722118946250054);
}

TEST_CASE("a heavier tail is found on its own side only") {
  const std::vector<double> calm(60, 1.0);
  std::vector<double> spiky = calm;
  for (std::size_t i = 0; i < spiky.size(); i += 10) spiky[i] = 3;
  const auto found = stats::heavier_tail({spiky, calm}, Direction::lower, 0.05);
  CHECK((found && found->side == Side::base && found->outliers.base == 6));
  CHECK_FALSE(stats::heavier_tail({spiky, spiky}, Direction::lower, 0.05));
  CHECK_FALSE(stats::heavier_tail({calm, spiky}, Direction::higher, 0.05));
}

}  // namespace perfgate::testing
