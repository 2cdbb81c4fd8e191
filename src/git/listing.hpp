#pragma once

#include <string>

#include "git/remote/remote.hpp"
#include "git/snapshot.hpp"

// Each adds a repository's files to `snapshot` under `prefix`, and enters its submodules.
namespace perfgate::git {

void list_commit(git_repository* repository, const std::string& commit, const std::string& prefix,
                 Fetching fetching, Snapshot& snapshot);

void list_working_tree(git_repository* repository, const std::string& prefix, Untracked untracked,
                       Fetching fetching, Snapshot& snapshot);

}  // namespace perfgate::git
