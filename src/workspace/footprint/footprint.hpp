#pragma once

#include <map>
#include <optional>
#include <string>

#include "os/process/file_watch.hpp"
#include "workspace/isolation.hpp"
#include "workspace/tree/dates.hpp"

namespace perfgate::workspace {

using Texts = std::map<std::string, std::string>;

// What a file outside the trees held at one time.
struct Mark {
  std::string size_and_date;  // Empty if there is no such file.
  std::string hash;           // Empty for the system's own files, and for very large ones.

  static Mark of(const fs::path& file);
  bool operator==(const Mark&) const = default;
  [[nodiscard]] bool matches(const Mark& other) const;
  [[nodiscard]] bool still_fits(const fs::path& file) const;
};
using Marks = std::map<std::string, Mark>;

struct Toolchain {
  Texts programs;        // A short hash of the size and date of each one on PATH.
  Paths libraries;       // The system's, and its headers, as a build would ask for them: "zstd".
  std::string packages;  // A hash of the system's list of them.

  bool operator==(const Toolchain&) const = default;
};

// What a build did, and what it depended on beyond its key. It is kept with the build.
struct Footprint {
  bool is_complete = false;   // It was watched, and left no work to a daemon.
  bool was_hindered = false;  // By the watch, so it was built again without.
  // The exported files that it used. If that is not known, all of them, with no readers.
  std::map<std::string, os::Readers> sources;
  Marks read;  // Outside its tree, as is the next. Neither has what is safely shared.
  Marks written;
  Toolchain toolchain;
  Texts variables;           // A hash of each of the job's variables that it names.
  std::string dependencies;  // A hash of those that it installed in its tree. Empty for none.
  std::string installed_by;  // The run of perfgate that installed them.

  Paths rewritten;    // The exported files that it generated again.
  std::string dates;  // A hash of the names of the files that were dated newer.
  Paths older;        // The files that were dated older.
  // What it printed, if it failed to generate one and was built again with all dates alike.
  std::string failed_generation;

  Texts failures;          // How each failed, by the step of the command.
  Paths guarded_failures;  // The steps among those that the command provides for.
  std::optional<std::string> missing_program;

  // Fills in what the watch saw.
  void take(const std::optional<os::FileUse>& use, const git::Snapshot& files, const Site& site,
            const Environment& environment);
  // A file outside the tree that it read, and that has changed since.
  [[nodiscard]] std::optional<std::string> changed_input() const;
};

}  // namespace perfgate::workspace
