#pragma once

#include "git/remote/remote.hpp"

namespace perfgate::git {

// The user's index, in memory, without the flags that hide edits. It must never be written.
IndexHandle read_index(git_repository* repository, const Remote& remote);

bool left_out_by_sparse_checkout(git_index* index, const char* path);

}  // namespace perfgate::git
