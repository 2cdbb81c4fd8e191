#include "workload/readings/rounds.hpp"

#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

formats::Results rounds_of(const std::vector<double>& values, const std::string& unit = "s") {
  formats::Results results;
  results.readings.push_back({{"b"}, make_metric("m", unit), values});
  return results;
}

}  // namespace

TEST_CASE("a pair's change is that of its usual round, even if the machine changes speed") {
  formats::Results base = rounds_of({1, 1, 1, 2, 2});
  formats::Results head = rounds_of({1.1, 1.1, 2.2, 2.2, 2.2});
  workload::pair_up_rounds(base, head);
  REQUIRE(head.readings[0].values.size() == 1);
  CHECK_THAT(head.readings[0].values[0] / base.readings[0].values[0], near(1.1));
}

TEST_CASE("rounds that have no ratio stay as they are") {
  const auto [values, unit] = GENERATE(
      table<std::vector<double>, std::string>({{{1, 0, 1}, "s"}, {{1, 2}, "s"}, {{1, 2, 3}, "B"}}));
  formats::Results base = rounds_of({1, 1, 1}, unit);
  formats::Results head = rounds_of(values, unit);
  workload::pair_up_rounds(base, head);
  CHECK(head.readings[0].values == values);
}

}  // namespace perfgate::testing
