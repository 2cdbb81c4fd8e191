#pragma once

#include <string>

#include "git/libgit2.hpp"
#include "git/snapshot.hpp"

// Each adds a repository's files to `snapshot` under `prefix`, and enters its submodules.
namespace perfgate::git {

void list_commit(git_repository* repository, const git_oid& commit, const std::string& prefix,
                 Snapshot& snapshot);

void list_working_tree(git_repository* repository, const std::string& prefix, Snapshot& snapshot);

}  // namespace perfgate::git
