#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/fault.hpp"
#include "model/metric.hpp"
#include "model/side.hpp"
#include "util/glob.hpp"

namespace perfgate {

// Readers refuse values larger than this, whose squares could overflow.
inline constexpr double largest_value = 1e100;

// Which benchmark a result is of. The context, such as a package or a job, is a part of that, but
// is shown only where two benchmarks share a name.
struct Identity {
  std::string name;
  std::string context;

  [[nodiscard]] std::string full() const {
    return context.empty() ? name : name + " [" + context + "]";
  }
  auto operator<=>(const Identity&) const = default;  // NOLINT(modernize-use-nullptr)
};

// For an identity, alone or with a text such as a metric's name.
struct IdentityHash {
  std::size_t operator()(const Identity& identity) const {
    return combined(std::hash<std::string>()(identity.name), identity.context);
  }
  std::size_t operator()(const std::pair<Identity, std::string>& key) const {
    return combined((*this)(key.first), key.second);
  }

 private:
  static std::size_t combined(std::size_t hash, const std::string& text) {
    return 31 * hash + std::hash<std::string>()(text);
  }
};

// The configuration lines that a result stands under, such as Go's "goarch: amd64".
using Settings = std::map<std::string, std::string>;
// The setting that says which file of a folder it is from, without what only numbers the runs.
inline constexpr const char* file_setting = "file";

// How a file wrote a number, where 9.900 may be 9.9 or 9900.
struct Notation {
  char decimal_mark = '.';  // 0 for a whole number, in a file that shows no mark.
  bool is_a_guess = false;  // No number in the file shows that the mark does not group thousands.

  auto operator<=>(const Notation&) const = default;  // NOLINT(modernize-use-nullptr)
};

// What one launch or one file says of one metric, in base units.
struct Reading {
  Identity identity;
  Metric metric;
  std::vector<double> values;
  std::string note;
  std::size_t ordinal = 1;  // Among benchmarks of one name. From 2 on, the context ends in it.
  std::shared_ptr<const Settings> settings;
  std::vector<Notation> notations;  // Each that its values have, in such a file.
  bool is_upper_bound = false;      // The true values may be lower by any amount.
  // Nothing says that its values are of the same work, so those of one run are not pooled.
  bool may_mix_loads = false;
  double iterations = 0;   // Of each thread, behind its last value, if the harness says.
  double cpu_seconds = 0;  // For one of those, if it says and no reading gives it.
};

// Where values came from, which decides how they can be judged.
enum class Origin {
  launches,  // Measured in pairs: values.base[i] and values.head[i] are neighbours in time.
  files,     // Read from results that already existed.
  once,      // Exact as a rule, so taken once or a few times, with no warm-up.
};
constexpr auto spellings(Origin /*tag*/) {
  return spelled("launches", "files", "once");
}

// Names one metric of one benchmark, for rules to match.
struct Subject {
  std::string benchmark;
  std::string group;  // The [[benchmark]] that reported it, where the names differ.
  Metric metric;
  Origin origin = Origin::launches;
  std::string context;
  std::string table;  // The name in the config, where that was expanded to several benchmarks.
  bool is_geomean = false;

  [[nodiscard]] Identity identity() const { return {benchmark, context}; }

  // A glob on the name. A group's own name stands for all that it reports.
  [[nodiscard]] bool is_named_by(const std::string& glob) const {
    return name_matches(glob, benchmark) || (!group.empty() && glob == group) ||
           (!table.empty() && glob == table) ||
           (!context.empty() && name_matches(glob, identity().full()));
  }
};

enum class StopReason {
  given,     // The values were all that there is, and were not taken to reach a verdict.
  settled,   // The verdict was clear at a planned look.
  runs,      // The rule allows no more.
  time,      // The rule's time limit.
  budget,    // The suite's.
  unneeded,  // Nothing could be compared, or its benchmark's stricter metrics were done.
  failed,
};
constexpr auto spellings(StopReason /*tag*/) {
  return spelled("given", "settled", "runs", "time", "budget", "unneeded", "failed");
}

// The look at which a series ended, and by which it is judged.
struct Stop {
  StopReason reason = StopReason::given;
  std::size_t look = 0;   // After this many launches a side.
  double share = 1;       // The series' part of the run's error allowance, 1 - confidence.
  double look_share = 1;  // This look's part of that.
};

// The samples of both sides, in the order taken, warm-up included.
struct Series {
  Subject subject;
  Sides<std::vector<double>> values;  // From each side running alone.
  // Pairs from a sharper schedule. If there are any, the change comes from them.
  Sides<std::vector<double>> sharp;
  Sides<std::vector<double>>
      unconfirmed;                  // Such pairs that solo runs neither confirmed nor refuted.
  std::size_t schedules_tried = 1;  // Each made pairs, and the data chose among them.
  bool is_overtime = false;         // It went on after the look at its time limit.
  bool has_costly_pairs = false;    // So a pass may rest on fewer.
  std::optional<Fault> fault;
  bool skipped = false;   // A side has no values by the harness's own choice.
  bool is_picked = true;  // By the selection. The others are kept for their names.
  bool is_new = false;    // Base's config lacks this metric.
  Stop stop;
  std::string schedule;
  std::string schedule_reason;
  bool needs_company = false;        // Of the other cases of its program.
  double seconds = 0;                // Spent measuring its benchmark.
  std::optional<double> iterations;  // In each launch, where perfgate chose that.
  std::vector<std::string> notes;
  // All that its benchmark uses is the same on both sides, so it has no values.
  bool is_unaffected = false;
  bool is_untouched = false;  // That is the word of its `paths`, and nothing was built or run.
  // None, or the same metric with a fresh layout of both programs for each pair. That one decides.
  std::vector<Series> relinked;
  std::optional<double> change_as_built;  // In such a series: the fraction that called for it.
};

}  // namespace perfgate
