#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

// Stored runs, and the trends that they make.
namespace perfgate {

enum class RunType { rolling, under_review };
constexpr auto spellings(RunType /*tag*/) {
  return spelled("rolling", "private");
}

// Enough to put commits in order without the repository.
struct CommitFacts {
  std::string id;
  std::string subject;
  std::int64_t date = 0;  // The committer's, in seconds since 1970.
  std::string parent;
  std::int64_t depth = 0;  // How many commits it reaches, itself too. 0 in a shallow clone.
};

using Labels = std::map<std::string, std::string>;

// The recipe of a paired run that only tests a step, and is no point of a trend.
inline constexpr const char* confirming_recipe = "confirmation";

// What a run keeps beside its report.
struct RunFacts {
  RunType type = RunType::rolling;
  Sides<CommitFacts> commits;  // Base has no id in a run of one commit.
  std::string branch;
  std::string pool;
  Labels labels;
  Labels repositories;  // The commit of each submodule or other repository, by its path.
  std::string recipe;   // From `record`, if all went well: a hash of what it was asked to measure.
};

struct StoredRun {
  std::int64_t id = 0;  // In its file.
  std::string hash;     // Of its report. It is the same in every file.
  std::string started;
  Machine machine;
  RunFacts facts;
};

struct TrendPoint {
  CommitFacts commit;
  double value = 0;
  std::string os;  // With its kernel release. Empty in a chain.
};

struct ChangePoint {
  std::size_t index = 0;  // Of the first point after the step.
  double before = 0;
  double after = 0;
  // By a paired run or an exact figure. If not, the machine may have made it.
  bool is_confirmed = true;
  // The points near it that have had no paired run against the point before, nearest first.
  std::vector<std::size_t> untested;

  [[nodiscard]] std::optional<double> size() const {
    return before > 0 ? std::optional(after / before - 1) : std::nullopt;
  }
};

struct Trend {
  std::string benchmark;
  std::string metric;
  std::string unit;
  std::optional<Direction> better;
  std::string variant;
  std::optional<Machine> machine;  // Empty for a chain of paired changes, which starts at 1.
  std::string pool;
  std::vector<TrendPoint> points;  // In commit order.
  std::vector<ChangePoint> change_points;
  std::vector<ChangePoint> recent;   // At most one step that has not yet lasted three commits.
  std::vector<ChangePoint> refuted;  // Steps that paired runs found in no commit near them.
  std::size_t gaps = 0;              // Links of a chain whose base is not on it.
};

struct History {
  std::vector<StoredRun> runs;
  std::vector<Trend> trends;
};

}  // namespace perfgate
