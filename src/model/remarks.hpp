#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "util/error.hpp"
#include "util/names.hpp"
#include "util/text.hpp"

namespace perfgate {

// The spellings are public: `allow` takes them. docs/right-program.md says what each means.
enum class WarningKind {
  installed_program,
  checkout,
  shared_build_output,
  shared_dependency,
  unbuilt_extension,
  build_step_failed,
  own_input,
  unwatched,
  inner_failure,
  missing_program,
  cached_result,
  less_output,
  impossible_time,
  left_processes,
  optimised_away,
  rank_figures,
  own_ranks,
  shared_tree,
  overlay,
  policy_changed,
  workload_changed,
  removed_benchmark,
  stale_paths,
  commit_choice,
  different_machines,
  different_formats,
  cut_off,
  same_file,
  unread_result,
  other
};
constexpr auto spellings(WarningKind /*tag*/) {
  return spelled("installed-program", "checkout", "shared-build-output", "shared-dependency",
                 "unbuilt-extension", "build-step-failed", "own-input", "unwatched",
                 "inner-failure", "missing-program", "cached-result", "less-output",
                 "impossible-time", "left-processes", "optimised-away", "rank-figures", "own-ranks",
                 "shared-tree", "overlay", "policy-changed", "workload-changed",
                 "removed-benchmark", "stale-paths", "commit-choice", "different-machines",
                 "different-formats", "cut-off", "same-file", "unread-result", "other");
}

// A reason to doubt that the right thing was measured.
struct Warning {
  WarningKind kind = WarningKind::other;
  std::string text;

  [[nodiscard]] std::string with_kind() const { return text + " [" + name_of(kind) + "]"; }
  bool operator==(const Warning&) const = default;
};

// A sign of a wrong set-up. Unless its kind is allowed, it is an error if it is firm, and a warning
// if not.
struct Doubt {
  WarningKind kind = WarningKind::other;
  bool is_firm = false;
  Problem problem;

  [[nodiscard]] Warning as_warning() const;
  // Says how to allow it, too.
  [[nodiscard]] Problem as_error() const;
};

// What a stage has to say of a whole run, or of a whole benchmark. Later stages only pass it on.
struct Remarks {
  std::vector<Warning> warnings;
  std::vector<std::string> notices;
  // Those notices, and notes of results, that only say how something was measured.
  std::vector<std::string> asides;

  // Both leave out what has been said already.
  void warn(Warning warning);
  void add(const Remarks& more);
};

}  // namespace perfgate
