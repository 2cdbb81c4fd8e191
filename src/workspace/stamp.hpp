#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "git/snapshot.hpp"
#include "util/files.hpp"
#include "workspace/footprint/footprint.hpp"

namespace perfgate::workspace {

// A stretch of the file system's clock, in nanoseconds.
struct Period {
  std::int64_t start = 0;
  std::int64_t end = 0;

  [[nodiscard]] bool saw_change_to(const fs::path& file) const;
};

// The file system's present time, which can lag the system's. Found by writing in `folder`.
std::int64_t file_system_time(const fs::path& folder);

// What a build left in a tree, apart from its .git folders. It is written last, and only if the
// build succeeded. A tree without one is not trusted.
struct Stamp {
  struct Item {
    std::uint32_t mode = 0;
    std::int64_t size = 0;
    std::int64_t modified = 0;
    std::string version = "-";  // Of the file that was exported there, if one was.

    [[nodiscard]] bool is_exported() const { return version != "-"; }
  };

  std::string key;  // Of all that went into the build.
  Period built;
  std::string git_digest;  // Of the .git folders, if the build looked in them.
  std::map<std::string, Item> items;
  Footprint footprint;

  // Equal for files of one kind and content.
  static std::string version_of(const git::File& file);
  static Stamp of(const fs::path& tree, const git::Snapshot& exported);
  static std::optional<Stamp> load(const fs::path& file);
  // Reads that alone. Empty if there is no stamp.
  static std::string key_in(const fs::path& file);
  void save(const fs::path& file) const;

  // Whether the file at `path` was exported just as `files` have it.
  [[nodiscard]] bool holds(const std::string& path, const git::Snapshot& files) const;

  // Removes what has been added to the tree since. Returns a file that has been changed or
  // removed, if there is one: the tree is then no longer the build.
  [[nodiscard]] std::optional<std::string> restore(const fs::path& tree) const;
};

}  // namespace perfgate::workspace
