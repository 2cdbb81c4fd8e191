#include "git/listing.hpp"

#include <fmt/format.h>
#include <git2/sys/repository.h>

#include <vector>

#include "git/export/filters.hpp"
#include "git/export/lfs.hpp"
#include "git/refs.hpp"
#include "git/submodule.hpp"
#include "os/signals.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

FileKind kind_of(unsigned mode) {
  if (mode == GIT_FILEMODE_LINK) return FileKind::link;
  return mode == GIT_FILEMODE_BLOB_EXECUTABLE ? FileKind::executable : FileKind::plain;
}

std::shared_ptr<const Store> store_of(git_repository* repository, const std::string& prefix,
                                      const std::string& commit) {
  return std::make_shared<const Store>(
      Store{git_repository_path(repository), lfs_folder(repository), prefix, commit});
}

void list_submodule(git_repository* parent, const Store& store, const std::string& path,
                    const git_oid& id, Fetching fetching, Snapshot& snapshot) {
  const Submodule submodule{parent, store.commit, path, store.prefix + path, git_oid_tostr_s(&id)};
  const RepositoryHandle module = open_submodule(submodule, fetching);
  list_commit(module.get(), submodule.commit, submodule.shown_path + "/", fetching, snapshot);
}

// Git never makes such a name, and exporting one would write outside the side's folder.
void refuse_unsafe_name(const std::string& name, const std::string& path) {
  if (name.empty() || name == "." || name == ".." || lower_case(name) == ".git" ||
      name.find('/') != std::string::npos) {
    throw Error(fmt::format("the commit holds the invalid path {}", quote(path)),
                "check the repository with 'git fsck'");
  }
}

// libgit2 runs no LFS filter, so it takes an LFS file for edited once its date has changed.
bool is_lfs_content_of(git_repository* repository, const File& committed, const File& on_disk) {
  const git_oid id = to_oid(committed.id);
  BlobHandle blob;
  if (committed.kind != on_disk.kind || git_blob_lookup(Out(blob), repository, &id) < 0)
    return false;
  const auto object = lfs_object(content_of(blob.get()));
  if (!object) return false;
  const fs::path content = on_disk.store->lfs_folder / *object;
  return fs::exists(content) && hash_file(content, on_disk.kind) == on_disk.id;
}

// The same goes for a file with any other filter, or an encoding.
bool is_checkout_of(git_repository* repository, const char* path, const File& committed,
                    const File& on_disk) {
  const git_oid id = to_oid(committed.id);
  return is_lfs_content_of(repository, committed, on_disk) ||
         (committed.kind == on_disk.kind && on_disk.kind != FileKind::link &&
          needs_filtering(repository, repository, path) &&
          filtered_id(repository, path) == git_oid_tostr_s(&id));
}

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
  if (reply.failure || git_index_open(Out(index), copy.c_str()) < 0) {
    throw Error(
        "cannot read git's index, to find your edits: " + reply.failure.value_or(last_error()),
        "commit them, and name both commits");
  }
  check(git_repository_set_index(repository, index.get()), "look for edits");
  return index;
}

bool skips_the_worktree(const git_index_entry* entry) {
  return entry != nullptr && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0;
}

// Flags such as assume-unchanged hide edits from a diff. This clears them in our own copy of the
// index, which is never written.
void reveal_hidden_edits(git_index* index, const fs::path& workdir) {
  std::vector<git_index_entry> hidden;
  for (std::size_t i = 0; i < git_index_entrycount(index); ++i) {
    const git_index_entry& entry = *git_index_get_byindex(index, i);
    if ((entry.flags & GIT_INDEX_ENTRY_VALID) != 0 || skips_the_worktree(&entry))
      hidden.push_back(entry);
  }
  for (git_index_entry& entry : hidden) {
    // A sparse checkout leaves it out.
    if (skips_the_worktree(&entry) && !fs::exists(fs::symlink_status(workdir / entry.path)))
      continue;
    entry.flags &= ~GIT_INDEX_ENTRY_VALID;
    entry.flags_extended = 0;
    entry.mtime = {};
    check(git_index_add(index, &entry), "look for edits");
  }
}

void apply_edits(git_repository* repository, git_index* index,
                 const std::shared_ptr<const Store>& store, Untracked untracked,
                 Snapshot& snapshot) {
  git_diff_options options{.version = GIT_DIFF_OPTIONS_VERSION,
                           .flags = GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_IGNORE_SUBMODULES};
  if (untracked == Untracked::included) {
    options.flags |= GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS;
  }
  Owned<git_diff, git_diff_free> diff;
  check(git_diff_index_to_workdir(Out(diff), repository, index, &options), "look for edits");

  const fs::path workdir = git_repository_workdir(repository);
  const std::string& prefix = store->prefix;
  for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
    os::throw_if_interrupted();
    const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
    const char* const path = delta.new_file.path;
    const fs::path on_disk = workdir / path;
    const auto status = fs::symlink_status(on_disk);
    if (delta.status != GIT_DELTA_DELETED && (fs::is_regular_file(status) || is_symlink(status))) {
      const FileKind kind = kind_of(delta.new_file.mode);
      const File edited{kind, hash_file(on_disk, kind), store, on_disk,
                        delta.status == GIT_DELTA_UNTRACKED};
      const auto [known, is_new] = snapshot.emplace(prefix + path, edited);
      if (!is_new && !is_checkout_of(repository, path, known->second, edited))
        known->second = edited;
    } else if (!skips_the_worktree(git_index_get_bypath(index, path, 0))) {
      snapshot.erase(prefix + path);
    }
  }
}

}  // namespace

void list_commit(git_repository* repository, const std::string& commit, const std::string& prefix,
                 Fetching fetching, Snapshot& snapshot) {
  const CommitHandle object = find_commit(repository, commit);
  check(object ? 0 : -1, "read commit " + commit);
  Remote(repository, fetching).complete(commit);
  const auto store = store_of(repository, prefix, commit);

  std::vector<std::pair<std::string, git_oid>> folders{{"", *git_commit_tree_id(object.get())}};
  while (!folders.empty()) {
    const auto [folder, id] = folders.back();
    folders.pop_back();
    TreeHandle tree;
    check(git_tree_lookup(Out(tree), repository, &id), "read the folders of a commit");
    for (std::size_t i = 0; i < git_tree_entrycount(tree.get()); ++i) {
      const git_tree_entry* const entry = git_tree_entry_byindex(tree.get(), i);
      const std::string path = folder + git_tree_entry_name(entry);
      refuse_unsafe_name(git_tree_entry_name(entry), path);
      const git_oid& entry_id = *git_tree_entry_id(entry);
      switch (const git_filemode_t mode = git_tree_entry_filemode(entry)) {
        case GIT_FILEMODE_TREE: folders.emplace_back(path + "/", entry_id); break;
        case GIT_FILEMODE_COMMIT:
          list_submodule(repository, *store, path, entry_id, fetching, snapshot);
          break;
        default: snapshot[prefix + path] = {kind_of(mode), to_id(entry_id), store};
      }
    }
  }
}

void list_working_tree(git_repository* repository, const std::string& prefix, Untracked untracked,
                       Fetching fetching, Snapshot& snapshot) {
  const auto store = store_of(repository, prefix, head_commit(repository));
  const Remote remote(repository, fetching);
  // For the files that a sparse checkout leaves out.
  if (!store->commit.empty()) remote.complete(store->commit);

  // The user's index, in memory. It must never be written.
  IndexHandle index;
  if (git_repository_index(Out(index), repository) < 0) index = read_plain_copy(repository, remote);
  reveal_hidden_edits(index.get(), git_repository_workdir(repository));
  for (std::size_t i = 0; i < git_index_entrycount(index.get()); ++i) {
    const git_index_entry& entry = *git_index_get_byindex(index.get(), i);
    if (entry.mode != GIT_FILEMODE_COMMIT) {
      snapshot[prefix + entry.path] = {kind_of(entry.mode), to_id(entry.id), store};
    } else if (const RepositoryHandle module = open_checked_out(repository, entry.path)) {
      list_working_tree(module.get(), prefix + entry.path + "/", untracked, fetching, snapshot);
    } else {
      list_submodule(repository, *store, entry.path, entry.id, fetching, snapshot);
    }
  }
  apply_edits(repository, index.get(), store, untracked, snapshot);
}

}  // namespace perfgate::git
