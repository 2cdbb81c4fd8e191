#pragma once

#include <string>
#include <vector>

#include "git/snapshot.hpp"
#include "util/files.hpp"

// The .git folders of an export. Each is a repository of its own, at the side's commit, that
// borrows the user's objects and has their tags. It has no remote, and so no credentials.
namespace perfgate::git {

struct Metadata {
  std::vector<fs::path> heads;  // Each HEAD file, which git opens whatever it is asked.
  std::string digest;           // Of all that git can tell a build, beyond the files.
};

// Replaces the .git folder of each of `stores`, in an export of `files`.
Metadata write_metadata(const std::vector<Store>& stores, const Snapshot& files,
                        const fs::path& tree);

// Whether a path within an export is in one of those folders.
bool is_metadata(const fs::path& path);

}  // namespace perfgate::git
