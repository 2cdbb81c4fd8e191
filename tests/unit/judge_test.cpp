#include <numeric>

#include "policy/evidence/allowance.hpp"
#include "policy/evidence/looks.hpp"
#include "policy/verdict/judge.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

using Values = std::vector<double>;

// Five values within 2 * spread of the centre.
Values around(double centre, double spread = 0.1) {
  return {centre - spread, centre + spread, centre, centre + 2 * spread, centre - 2 * spread};
}

Series series_of(Values base, Values head, const std::string& unit = "s") {
  return {.subject = {"b", "", make_metric("m", unit), Origin::files},
          .values = {std::move(base), std::move(head)}};
}

Report judged(const std::string& keys, const std::vector<Series>& suite,
              const std::vector<policy::Acceptance>& accepted = {}) {
  policy::Policy policy = policy_with(keys);
  policy.accepted = accepted;
  Measurements measurements{.benchmarks = {{.series = suite}}};
  policy::record_stops(measurements, policy);
  return policy::judge(measurements, policy);
}

// "verdict of the result/verdict of the run".
std::string verdicts(const std::string& keys, const Series& series) {
  const Report report = judged(keys, {series});
  return name_of(report.results.at(0).verdict) + "/" + name_of(report.verdict);
}

std::string notes(const std::string& keys, const Series& series) {
  return join(judged(keys, {series}).results.at(0).notes, "\n");
}

}  // namespace

TEST_CASE("an interval decides against the threshold") {
  CHECK(verdicts("", series_of(around(100), around(110))) == "regressed/fail");
  CHECK(verdicts("", series_of(around(100), around(103))) == "ok/pass");
  CHECK(verdicts("", series_of(around(100), around(97))) == "ok/pass");
  CHECK(verdicts("", series_of(around(100), around(90))) == "improved/pass");
  CHECK(verdicts("", series_of(around(100, 5), around(104, 5))) == "inconclusive/pass");
  CHECK(verdicts("", series_of(around(100, 5), around(106, 5))) == "inconclusive/inconclusive");
  CHECK(verdicts("threshold = '2%'", series_of(around(100), around(103))) == "regressed/fail");
}

TEST_CASE("surely worse and probably past the threshold is a regression with a note") {
  const Series series = series_of(around(100, 1), around(106, 1));
  CHECK(verdicts("", series) == "regressed/fail");
  CHECK_THAT(notes("", series), has("Surely worse"));
  CHECK(verdicts("", series_of(around(100, 1), around(104.5, 1))) == "inconclusive/pass");
}

TEST_CASE("worse follows the metric's direction") {
  CHECK(verdicts("", series_of(around(100), around(90), "1/s")) == "regressed/fail");
  CHECK(verdicts("", series_of(around(100), around(110), "1/s")) == "improved/pass");
  CHECK(verdicts("better = 'higher'", series_of(around(100), around(90))) == "regressed/fail");
  const auto result = judged("", {series_of({100, 100, 100}, {90, 90, 90}, "1/s")}).results.at(0);
  CHECK_THAT(result.change.value_or(0), near(-0.1));
}

TEST_CASE("a metric of unknown direction is shown and cannot carry a pass") {
  const Series unknown = series_of(around(100), around(200), "widgets");
  CHECK_THAT(notes("", unknown), has("set better"));
  CHECK(judged("", {unknown}).verdict == Outcome::error);
  CHECK(judged("", {unknown, series_of(around(1, 0), around(1, 0))}).verdict == Outcome::pass);
}

TEST_CASE("too few values is never ok") {
  CHECK(verdicts("", series_of({100}, {100})) == "inconclusive/inconclusive");
  CHECK(verdicts("", series_of({100, 100}, {100, 100})) == "inconclusive/inconclusive");
  CHECK(verdicts("drop_first = 5", series_of(around(9), around(9))) == "inconclusive/inconclusive");
  CHECK(verdicts("method = 'ci-overlap'", series_of({1}, {1})) == "inconclusive/inconclusive");
}

TEST_CASE("an inconclusive result fails the run if it is gross or the policy says so") {
  const Series gross = series_of(around(100, 40), around(170, 70));
  CHECK(verdicts("", gross) == "inconclusive/inconclusive");
  CHECK(verdicts("gross = '100%'", gross) == "inconclusive/pass");
  CHECK(verdicts("on_inconclusive = 'fail'", series_of(around(100, 5), around(104, 5))) ==
        "inconclusive/inconclusive");
}

TEST_CASE("in files a step in a count neither fails nor passes where others flicker") {
  const Series stepped = series_of(Values(5, 9), Values(5, 10), "allocs");
  std::vector<Series> suite(100, series_of({9, 10, 10, 9, 9}, {10, 9, 10, 9, 10}, "allocs"));
  suite.front() = stepped;
  CHECK(judged("", suite).results.at(0).verdict == Verdict::inconclusive);
  CHECK(judged("", suite).verdict == Outcome::inconclusive);

  std::fill(suite.begin() + 1, suite.end(), series_of(Values(5, 9), Values(5, 9), "allocs"));
  CHECK(judged("", suite).verdict == Outcome::fail);
}

TEST_CASE("in files a loss that stands out of the suite's noise is no pass") {
  std::vector<Series> suite(30, series_of(around(100, 2), {104, 96, 102, 98, 100}));
  suite.front().values.head = {110, 100, 110, 104, 106};
  CHECK(judged("", suite).verdict == Outcome::pass);
  // Metrics that never vary say nothing of how noisy the others are.
  suite.insert(suite.end(), 100, series_of(Values(5, 1), Values(5, 1)));
  CHECK(judged("", suite).verdict == Outcome::pass);
  suite.front().values.head = {130, 110, 124, 116, 120};
  CHECK(judged("", suite).verdict == Outcome::inconclusive);
}

TEST_CASE("launched pairs that agree count in twos against the suite's noise") {
  std::vector<Series> suite(30, series_of(Values(5, 100), {100, 126, 100, 101, 99}));
  suite.front().values.head = around(126);
  CHECK(judged("", suite).verdict == Outcome::fail);
  for (Series& series : suite) series.subject.origin = Origin::launches;
  CHECK(judged("runs = 5\ndrop_first = 0", suite).verdict == Outcome::inconclusive);
}

TEST_CASE("slow runs count however rare they are, once they are sure") {
  Series series = series_of(Values(1000, 1), Values(1000, 1));
  series.values.head[0] = 100;
  CHECK(verdicts("", series) == "ok/pass");
  for (std::size_t i = 0; i < 1000; i += 50) series.values.head[i] = 11;
  CHECK(verdicts("", series) == "regressed/fail");
}

TEST_CASE("drop_first discards leading values and keeps them in the result") {
  const Series cold = series_of({100, 100, 100, 100}, {900, 100, 100, 100});
  const std::string by_mean = "method = 'threshold'\nstatistic = 'mean'\n";
  CHECK(verdicts(by_mean, cold) == "regressed/fail");
  const Result result = judged(by_mean + "drop_first = true", {cold}).results.at(0);
  CHECK(result.verdict == Verdict::ok);
  CHECK(result.sides.head.dropped == Values{900});
  CHECK(result.sides.head.samples == Values{100, 100, 100});
}

TEST_CASE("ci-overlap needs both disjoint intervals and the threshold") {
  const std::string keys = "method = 'ci-overlap'\nconfidence = 0.95\n";
  // With a spread of 2 the margins are 3.93 by Student's t and 2.48 by the normal interval.
  CHECK(verdicts(keys, series_of(around(100, 2), around(108, 2))) == "regressed/fail");
  CHECK(verdicts(keys, series_of(around(100, 2), around(107, 2))) == "ok/pass");
  CHECK(verdicts(keys + "interval = 'normal'", series_of(around(100, 2), around(106, 2))) ==
        "regressed/fail");
  CHECK(verdicts(keys, series_of(around(100), around(104))) == "ok/pass");
  CHECK(verdicts(keys, series_of(around(100, 2), around(92, 2))) == "improved/pass");
}

TEST_CASE("the threshold method compares the chosen statistic and nothing more") {
  const Series series = series_of({100, 100, 100}, {90, 104, 200});
  CHECK(verdicts("method = 'threshold'", series) == "ok/pass");
  CHECK(verdicts("method = 'threshold'\nstatistic = 'mean'", series) == "regressed/fail");
  CHECK(verdicts("method = 'threshold'\nstatistic = 'min'", series) == "improved/pass");
  CHECK(verdicts("method = 'threshold'", series_of({0.1}, {0.105})) == "ok/pass");
}

TEST_CASE("pairing removes what the sides share") {
  const Series drifting = series_of({10, 20, 40, 80, 160}, {11, 22.1, 43.9, 88, 176});
  CHECK(verdicts("method = 'paired'", drifting) == "regressed/fail");
  CHECK(verdicts("method = 'unpaired'", drifting) == "inconclusive/inconclusive");
  CHECK(verdicts("method = 'paired'", series_of(around(9), {9, 9, 9})) == "error/error");
}

TEST_CASE("an exact metric needs one value and may start from zero") {
  CHECK(verdicts("exact = true", series_of({100}, {106}, "B")) == "regressed/fail");
  CHECK(verdicts("exact = true", series_of({0}, {0}, "B")) == "ok/pass");
  CHECK(verdicts("exact = true", series_of({0}, {1}, "B")) == "regressed/fail");
  CHECK(verdicts("exact = true\nmin_change = '2B'", series_of({0}, {1}, "B")) == "ok/pass");
  CHECK_FALSE(judged("exact = true", {series_of({0}, {1}, "B")}).results.at(0).change);
}

TEST_CASE("negative values are judged by their difference") {
  CHECK(verdicts("", series_of(around(-100), around(-80), "B")) == "regressed/fail");
  CHECK(verdicts("", series_of(around(-100), around(-120), "B")) == "improved/pass");
}

TEST_CASE("min_change and limits apply to metrics of their own unit") {
  const Series doubled = series_of(around(1, 0.001), around(2, 0.001));
  CHECK(verdicts("min_change = '2s'", doubled) == "ok/pass");
  CHECK(verdicts("min_change = '2MiB'", doubled) == "regressed/fail");

  const Series same = series_of(around(2), around(2));
  CHECK(verdicts("max = '1900ms'", same) == "regressed/fail");
  CHECK(verdicts("min = '3s'", same) == "regressed/fail");
  CHECK(verdicts("max = '2s'\nthreshold = '50%'", same) == "ok/pass");
  CHECK(verdicts("max = '1s'", series_of({}, around(2))) == "regressed/fail");
}

TEST_CASE("warn and ignore and accept keep a regression from failing the run") {
  const Series slower = series_of(around(100), around(200));
  CHECK(verdicts("action = 'warn'", slower) == "regressed/pass");
  CHECK(verdicts("action = 'ignore'", slower) == "regressed/pass");
  CHECK(judged("", {slower}, {{.glob = "b*"}}).results.at(0).verdict == Verdict::accepted);
  CHECK(judged("", {slower}, {{.glob = "other"}}).verdict == Outcome::fail);
}

TEST_CASE("added and removed results pass only beside a real comparison") {
  const Series same = series_of(around(100), around(100));
  const Series removed = series_of(around(100), {});
  CHECK(verdicts("", series_of({}, around(100))) == "added/error");
  CHECK(verdicts("", removed) == "removed/error");
  CHECK(judged("", {same, removed}).verdict == Outcome::pass);
  CHECK(judged("on_removed = 'fail'", {same, removed}).verdict == Outcome::fail);
}

TEST_CASE("a series with nothing to compare takes no share of the allowance") {
  const Series slower = series_of(around(100, 1), around(106, 1));
  std::vector<Series> suite{slower, series_of({}, {}), series_of({}, around(1))};
  CHECK(judged("", suite).results.at(0).interval.value_or(Interval()).low ==
        judged("", {slower}).results.at(0).interval.value_or(Interval{1, 1}).low);
}

TEST_CASE("a regression wins over an error and an error over a doubt") {
  Series broken = series_of({}, {});
  broken.fault = Fault{FaultKind::run_failed, Side::head, {"crashed"}};
  CHECK(judged("", {broken, series_of(around(100), around(200))}).verdict == Outcome::fail);
  CHECK(judged("", {broken, series_of({100}, {200})}).verdict == Outcome::error);
  CHECK(judged("on_base_error = 'warn'", {broken}, {{.glob = "*"}}).verdict == Outcome::error);
}

TEST_CASE("a slowdown in few runs gets a note about the tail") {
  Values head(60, 100.0);
  for (std::size_t i = 0; i < head.size(); i += 10) head[i] = 300;
  CHECK_THAT(notes("", series_of(Values(60, 100.0), head)), has("tail is heavier on head"));
}

TEST_CASE("the change comes from lockstep pairs and the figures from solo runs") {
  Series series = series_of({9, 100, 80, 120, 100, 100}, {9, 100, 120, 80, 100, 100});
  series.subject.origin = Origin::launches;
  series.sharp = {Values(8, 110), Values(8, 121)};
  const Result result = judged("", {series}).results.at(0);
  CHECK(result.verdict == Verdict::regressed);
  CHECK_THAT(result.change.value_or(0), near(0.1));
  CHECK(result.sides.head.median == 100);
  CHECK(result.sides.head.sharp.size() == 8);
}

TEST_CASE("an inconclusive result says what would settle it") {
  Series series = series_of({9, 100, 100, 100, 100, 100}, {9, 90, 95, 100, 105, 110});
  series.subject.origin = Origin::launches;
  series.seconds = 12;
  // The margin is 20.0% and the room 5.25%, so 5 runs must become 73, at 2 s a pair.
  CHECK_THAT(notes("", series), has("Probably time_limit = \"2m\" would settle it"));
  CHECK_THAT(notes("", series_of(around(100, 5), around(100, 5))),
             has("runs a side would settle it"));
  CHECK_THAT(notes("", series_of(around(100, 5), around(104.9, 5))), has("too near the threshold"));
}

TEST_CASE("drop_first auto finds the warm-up or flags its absence") {
  Values warming(20, 100.0);
  std::fill_n(warming.begin(), 6, 300.0);
  const Result result =
      judged("drop_first = 'auto'", {series_of(Values(20, 100.0), warming)}).results.at(0);
  CHECK(result.verdict == Verdict::ok);
  CHECK(result.sides.head.dropped == Values(6, 300.0));
  CHECK(result.notes.empty());

  Values rising(20);
  std::iota(rising.begin(), rising.end(), 50.0);
  CHECK_THAT(notes("drop_first = 'auto'", series_of(rising, rising)), has("never settles"));
}

TEST_CASE("all the looks together spend exactly a series' share") {
  const std::string keys =
      GENERATE("", "runs = 7", "min_runs = 30\ndrop_first = 4", "max_runs = 9");
  const policy::Rule rule = policy_with(keys).rule_for({"b", "", make_metric("m", "s")});
  double spent = policy::last_look_share(rule);
  if (!rule.runs) spent += policy::early_look_share(rule);  // The end of overtime.
  for (std::size_t launches = 1; launches < 2000; ++launches) {
    if (policy::is_early_look(rule, launches)) spent += policy::early_look_share(rule);
  }
  CHECK_THAT(spent, near(1));
}

}  // namespace perfgate::testing
