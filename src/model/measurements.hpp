#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/machine.hpp"
#include "model/profile.hpp"
#include "model/remarks.hpp"
#include "model/series.hpp"
#include "util/lists.hpp"

// All that measuring found out. It is a plain value, and judging needs nothing else.
namespace perfgate {

// The axes of a matrix, each with one of its values.
using Parameters = std::vector<std::pair<std::string, std::string>>;

// How a benchmark came of a table in the config.
struct Lineage {
  std::string table;  // The name in the config, if that was expanded.
  std::string entry;  // The name before its files were, if they were.
  std::string variant;
  Parameters parameters;
  std::string nodes_axis;  // The parameter that counts its nodes, if one does.
  bool scales_weakly = false;
  bool is_in_corpus = false;
  bool is_new = false;        // Base lacks it.
  bool is_of_commits = true;  // If not, its sides are two commands.

  // The mean of `part` over its corpus.
  [[nodiscard]] Subject mean_of(const Subject& part) const {
    return {entry + "/geomean", entry, part.metric, part.origin, "", table, true};
  }
};

// One launch of each side that can run.
struct Sample {
  std::string schedule;
  Side first = Side::base;
  double start = 0;  // In seconds, from when measuring began.
  double seconds = 0;
};

// Which of a harness's shortcuts a case goes without. With both, a launch is like the survey.
struct Way {
  bool is_whole = false;  // All the cases of its program run, in their order.
  bool is_long = false;   // It is measured up to the horizon.

  bool operator==(const Way&) const = default;
};

// What measuring has shown of how a benchmark may be run.
struct Conduct {
  double pair_seconds = 0;  // Of the longest solo pair.
  bool is_parallel = false;
  bool can_share_a_core = false;  // With its other side.
  Way way;
};

// What one benchmark gave, or one case of a harness.
struct Measured {
  std::string name;  // In the plan. The cases of a harness share it.
  Lineage lineage;
  Subject main;            // Stands for the whole, where that has no values to show.
  bool is_listed = false;  // Its program names its benchmarks, and only some may have run.
  std::vector<Series> series;
  std::vector<Sample> samples;  // In order. A series has a pair of values for each of a schedule's.
  std::optional<Fault> fault;   // A failure of the whole benchmark.
  bool is_out_of_budget = false;
  Remarks remarks;
  Conduct conduct;
  std::optional<Profiles> profiles;  // If its format is a profile.
  std::optional<BatchJob> job;
  std::vector<WarningKind> allowed;  // Intended here, and so not reported.

  [[nodiscard]] bool allows(WarningKind kind) const { return contains(allowed, kind); }
  [[nodiscard]] const std::string& entry_name() const {
    return lineage.entry.empty() ? name : lineage.entry;
  }
};

struct Measurements {
  bool has_base = true;  // If not, head was measured alone.
  std::vector<Measured> benchmarks;
  Remarks remarks;
  std::optional<Problem> interruption;  // Then benchmarks with no counted run are missing.
  bool is_a_part = false;               // Of a suite whose other shards are measured elsewhere.
};

// Joins parts of one run. Each has had its own share of the error allowance.
Measurements merge(std::vector<Measurements> parts);

}  // namespace perfgate
