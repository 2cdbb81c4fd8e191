#pragma once

#include <string>
#include <vector>

#include "git/snapshot.hpp"
#include "util/files.hpp"

namespace perfgate::config {

// A glob on files, from the config's folder. Like the shell's, its wildcards pass over hidden
// names. Private to this folder.
class FileGlob {
 public:
  explicit FileGlob(const std::string& text);

  // The folder before the first wildcard. Matches are relative to it, and in order.
  [[nodiscard]] const fs::path& root() const { return root_; }

  // `folder` is the root's path in the snapshot.
  [[nodiscard]] std::vector<std::string> matches_in(const git::Snapshot& files,
                                                    const fs::path& folder) const;
  // Stops after `most`.
  [[nodiscard]] std::vector<std::string> matches_on_disk(const fs::path& folder,
                                                         std::size_t most) const;

 private:
  [[nodiscard]] bool matches(const std::string& path) const;

  fs::path root_;
  std::string rest_;
};

// The files under `folder`, which is empty or "." for all.
git::Snapshot files_under(const git::Snapshot& files, const fs::path& folder);

}  // namespace perfgate::config
