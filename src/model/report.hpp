#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/explanation.hpp"
#include "model/measurements.hpp"
#include "model/suite.hpp"

// The finished comparison. Every output is a rendering of it.
namespace perfgate {

// Values a side. Two that happen to agree would give an interval of no width.
inline constexpr std::size_t fewest_for_an_interval = 3;

enum class Verdict { ok, improved, regressed, inconclusive, added, removed, accepted, error };
constexpr auto spellings(Verdict /*tag*/) {
  return spelled("ok", "improved", "regressed", "inconclusive", "added", "removed", "accepted",
                 "error");
}

// The verdict of a whole run. Later enumerators win over earlier ones.
enum class Outcome { pass, inconclusive, error, fail };
constexpr auto spellings(Outcome /*tag*/) {
  return spelled("pass", "inconclusive", "error", "fail");
}

enum class Statistic { median, mean, min };
constexpr auto spellings(Statistic /*tag*/) {
  return spelled("median", "mean", "min");
}

struct Interval {
  double low = 0;
  double high = 0;
};

// One side's values. The figures describe `samples`, and mean nothing where it is empty.
struct Summary {
  double median = 0;
  double mean = 0;
  double min = 0;
  double max = 0;
  std::optional<double> stddev;
  std::optional<double> standard_error;
  std::optional<Interval> interval;  // Of the mean; set by the ci-overlap method.
  std::vector<double> samples;
  std::vector<double> dropped;
  std::vector<double> sharp;  // From a sharper schedule. If there are any, the change is theirs.

  [[nodiscard]] double get(Statistic statistic) const {
    if (statistic == Statistic::median) return median;
    return statistic == Statistic::mean ? mean : min;
  }
};

// What a machine can show of one metric. All are fractions.
struct Sensitivity {
  double per_run = 0;     // The standard deviation of single runs.
  double per_pair = 0;    // That of a pair's change, under the schedule that was used.
  double detectable = 0;  // The smallest change that the time limit shows in 95% of gate runs.
  double threshold = 0;   // A round figure at or above that.
  std::optional<double> layout;  // Nine in ten pairs of layouts of one program differ by less.
};

// What relinking showed. The result's change is then from these pairs.
struct OverLayouts {
  std::optional<double> change_as_built;
  Sides<std::vector<double>> values;  // One for each layout.
};

// The method of a result that was not measured, as the change cannot have touched it.
inline constexpr std::string_view unaffected_method = "unaffected";

struct Result {
  std::string benchmark;  // With its context, if another benchmark has the same name.
  std::string context;
  std::string metric;
  std::string unit;
  std::optional<Direction> better;
  Verdict verdict = Verdict::inconclusive;
  bool skipped = false;          // The harness gave no value on a side, and did not fail.
  bool lacks_direction = false;  // It would be gated if it had one.
  Action action = Action::fail;
  Outcome outcome = Outcome::pass;  // What this result makes of the run, under its rule.
  std::optional<double> change;
  std::optional<Interval> interval;
  double threshold = 0;
  std::optional<std::string> broken_limit;  // Such as "max 200 ms".
  std::string method;
  Statistic statistic = Statistic::median;  // The figure that stands for each side.
  std::string schedule;
  std::string schedule_reason;
  bool needs_company = false;  // As in Series. It is not saved.
  double seconds = 0;
  std::optional<double> iterations;
  std::vector<std::string> notes;
  Sides<Summary> sides;
  std::optional<Fault> fault;
  std::optional<Sensitivity> noise;  // From `perfgate noise`.
  std::optional<Explanation> explanation;
  Parameters parameters;
  std::optional<BatchJob> job;
  bool against_anchor = false;  // Then the anchor stands in base's place.
  std::optional<OverLayouts> layouts;
  // As in its Subject.
  std::string group;
  std::string table;
  bool is_untouched = false;  // It is unaffected because the change is outside its `paths`.
  bool is_detail = false;     // Its metric is ignored, as it is by default.
  std::string declared_unit;
  // Where it keeps the run from passing:
  std::string reproduce;                    // A shell command.
  std::vector<std::string> ways_to_accept;  // Each completes "To accept it,".

  [[nodiscard]] bool is_named_by(const std::string& glob) const;
  [[nodiscard]] bool is_unaffected() const { return method == unaffected_method; }
  // A change with the sign that makes more of it worse.
  [[nodiscard]] double as_loss(double by) const { return better == Direction::higher ? -by : by; }
};

// What a side was: a commit, the working tree on top of one, or result files.
struct Source {
  std::string name;  // As the user gave it.
  std::string commit;
  std::string subject;
  bool edited = false;
};

struct ScalingPoint {
  std::size_t nodes = 0;
  Sides<double> value;
  Sides<double> efficiency;  // Against the side's own first point: 1 is ideal.
};

// One metric over the node counts of a matrix, fewest first.
struct ScalingCurve {
  std::string benchmark;  // Without the axis of nodes.
  std::string metric;
  std::string unit;
  bool weak = false;  // The problem grows with the nodes.
  std::vector<ScalingPoint> points;
};

enum class Culprit { none, commit, spread, unmeasurable, unconfirmed };
constexpr auto spellings(Culprit /*tag*/) {
  return spelled("none", "commit", "spread", "unmeasurable", "unconfirmed");
}

struct BisectStep {
  Sides<std::string> commits;
  std::optional<double> change;  // Empty if the step was skipped.
  std::optional<Interval> interval;
  std::string remark;
};

// What `perfgate bisect` found. The comparison's sides are the ends of the range that holds it.
struct Bisection {
  Culprit culprit = Culprit::none;
  std::vector<std::string> suspects;  // Oldest first.
  std::vector<BisectStep> steps;
  // Where the loss is spread: the single commits that have most of it, largest first.
  std::vector<BisectStep> largest;
};

struct Report {
  Outcome verdict = Outcome::error;
  std::uint64_t seed = 0;
  std::string started;  // UTC, as 2026-01-02T03:04:05Z.
  double seconds = 0;
  std::string policy;
  Machine machine;
  Sides<Source> sources;
  std::string choice;       // Why those two were compared.
  bool identical = false;   // The trees are the same, so nothing was measured.
  bool only_warns = false;  // It may pass though no result is gated.
  std::vector<Result> results;
  Remarks remarks;
  std::optional<Problem> problem;          // Why the run as a whole could not give a verdict.
  std::optional<Explanation> explanation;  // From `perfgate explain`, which has no results.
  std::vector<ScalingCurve> scaling;
  std::optional<Source> anchor;
  std::optional<Bisection> bisection;
  std::optional<SuiteFacts> suite;  // From `compare`.
  std::string summary;  // From `bisect` and `record`: it ends the run in place of the usual words.

  // Whether it has only some of its suite's results.
  [[nodiscard]] bool is_a_part() const { return suite && !suite->shard.is_whole(); }

  // Takes over what judging found, beside what it says already.
  void add_findings(Report judged) {
    verdict = judged.verdict;
    only_warns = judged.only_warns;
    results = std::move(judged.results);
    scaling = std::move(judged.scaling);
    problem = std::move(judged.problem);
    remarks.add(judged.remarks);
  }

  // A regression that was found still wins.
  void fail_with(Problem cause) {
    verdict = std::max(verdict, Outcome::error);
    problem = std::move(cause);
    explanation.reset();
  }
};

}  // namespace perfgate
