#include "git/export/index.hpp"

#include <git2/sys/repository.h>

#include <vector>

#include "util/error.hpp"

namespace perfgate::git {
namespace {

// libgit2 cannot read a split or sparse index, or one without a checksum. git rewrites a copy.
IndexHandle read_plain_copy(git_repository* repository, const Remote& remote) {
  const TemporaryFolder folder;
  const fs::path copy = folder.path() / "index";
  const fs::path original = fs::path(git_repository_path(repository)) / "index";
  fs::copy_file(original, copy);
  // Its date tells git which files may have changed in the instant that it was written.
  fs::last_write_time(copy, fs::last_write_time(original));
  const Reply reply = remote.git({"-c", "index.sparse=false", "-c", "core.sparseCheckoutCone=false",
                                  "-c", "index.skipHash=false", "-c", "core.splitIndex=false",
                                  "update-index", "--no-split-index", "--force-write-index"},
                                 {{"GIT_INDEX_FILE", copy}});
  IndexHandle index;
  if (reply.failure || git_index_open(out(index), copy.c_str()) < 0) {
    throw Error(
        "cannot read git's index, to find your edits: " + reply.failure.value_or(last_error()),
        "commit them, and name both commits");
  }
  check(git_repository_set_index(repository, index.get()), "look for edits");
  return index;
}

// Flags such as assume-unchanged hide edits from a diff. This clears them in our own copy of the
// index, which is never written.
void reveal_hidden_edits(git_index* index, const fs::path& workdir) {
  std::vector<git_index_entry> hidden;
  for (std::size_t i = 0; i < git_index_entrycount(index); ++i) {
    const git_index_entry& entry = *git_index_get_byindex(index, i);
    if (((entry.flags & GIT_INDEX_ENTRY_VALID) != 0 ||
         (entry.flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0)) {
      hidden.push_back(entry);
    }
  }
  for (git_index_entry& entry : hidden) {
    const bool sparse = (entry.flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0 &&
                        !fs::exists(fs::symlink_status(workdir / entry.path));
    if (sparse) continue;
    entry.flags &= ~GIT_INDEX_ENTRY_VALID;
    entry.flags_extended = 0;
    entry.mtime = {};
    check(git_index_add(index, &entry), "look for edits");
  }
}

}  // namespace

IndexHandle read_index(git_repository* repository, const Remote& remote) {
  IndexHandle index;
  if (git_repository_index(out(index), repository) < 0) index = read_plain_copy(repository, remote);
  reveal_hidden_edits(index.get(), git_repository_workdir(repository));
  return index;
}

bool left_out_by_sparse_checkout(git_index* index, const char* path) {
  const git_index_entry* const entry = git_index_get_bypath(index, path, 0);
  return entry != nullptr && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0;
}

}  // namespace perfgate::git
