#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/profile.hpp"
#include "model/remarks.hpp"
#include "model/series.hpp"

namespace perfgate::formats {

// Why a file names a benchmark or a metric, and has no value for it.
struct Absence {
  enum class Kind {
    failed,
    skipped,
    ignored,     // Skipped, and most likely a test and no benchmark.
    not_finite,  // Of this metric alone; the others are of the whole benchmark.
  };

  Kind kind;
  Identity identity;
  Metric metric;
  std::string message;
  std::string fix;          // Of a failure, if there is a better one than to repair the benchmark.
  std::size_t ordinal = 1;  // As in Reading.
};

// One metric of all the regions of a profile.
struct RegionFigures {
  Metric metric;
  std::map<std::string, double> values;
  std::optional<double> folded;  // A bound on any region that is missing.
  double divisor = 1;            // For both of those.
  bool is_shown = false;         // Its largest regions are, even if no rule names them.
  std::string note;
};

// All that one results file says.
struct Results {
  std::string format;             // Or several, with commas between them.
  std::vector<Reading> readings;  // In order of first appearance.
  std::vector<Absence> absences;
  std::vector<Problem> unread;  // What looks like a result, and is in neither of those.
  std::vector<std::string> notices;
  std::map<std::string, std::string> machine;  // Such as "CPU" and "cores".
  std::string name_suffix;                     // What the machine adds to every name, as Go's "-8".
  std::string program;                         // The file name of what wrote it, if it says.
  std::optional<bool> has_ending;  // Set where a file can be whole without the harness's last line.
  bool rows_are_launches = false;
  std::set<std::string> started;   // The names that Go announces, which have no suffix.
  double requests = 0;             // That a load generator had answered with success.
  std::vector<std::string> hosts;  // That it put under load, each with any port.
  std::optional<Profile> profile;
  std::vector<RegionFigures> regions;  // The first is what a rule gates if it names no metric.

  // A warning for what was not read, and the notices.
  [[nodiscard]] Remarks remarks() const;
  // Makes one of all readings that have the same identity and metric.
  void pool_repeats();
};

// Gives the second benchmark of a name "#2" at the end of its context, and so on.
Identity numbered(Identity identity, std::size_t ordinal);
Identity without_number(Identity identity, std::size_t ordinal);

}  // namespace perfgate::formats
