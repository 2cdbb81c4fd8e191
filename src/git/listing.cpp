#include "git/listing.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "process/signals.hpp"

namespace perfgate::git {
namespace {

FileKind kind_of(unsigned mode) {
  if (mode == GIT_FILEMODE_LINK) return FileKind::link;
  return mode == GIT_FILEMODE_BLOB_EXECUTABLE ? FileKind::executable : FileKind::plain;
}

std::shared_ptr<const Store> store_of(git_repository* repository, const std::string& prefix) {
  return std::make_shared<const Store>(Store{git_repository_path(repository), prefix});
}

RepositoryHandle open_checked_out(git_repository* parent, const std::string& path) {
  const char* const workdir = git_repository_workdir(parent);
  return workdir == nullptr ? nullptr : open_exactly(fs::path(workdir) / path);
}

void list_submodule(git_repository* parent, const std::string& path, const git_oid& commit,
                    const std::string& prefix, Snapshot& snapshot) {
  RepositoryHandle module = open_checked_out(parent, path);
  if (!module) module = open_exactly(fs::path(git_repository_commondir(parent)) / "modules" / path);
  ObjectHandle held;
  if (!module || git_object_lookup(out(held), module.get(), &commit, GIT_OBJECT_COMMIT) < 0) {
    throw Error(fmt::format("submodule {} is not here at commit {}", quote(prefix + path),
                            git_oid_tostr_s(&commit)),
                "run 'git submodule update --init --recursive', and fetch that commit in it");
  }
  list_commit(module.get(), commit, prefix + path + "/", snapshot);
}

// Git never makes such a name, and exporting one would write outside the side's folder.
void refuse_unsafe_name(const std::string& name, const std::string& path) {
  if (name.empty() || name == "." || name == ".." || lower_case(name) == ".git" ||
      name.find('/') != std::string::npos) {
    throw Error(fmt::format("the commit holds the invalid path {}", quote(path)),
                "check the repository with 'git fsck'");
  }
}

IndexHandle read_index(git_repository* repository) {
  IndexHandle index;
  if (git_repository_index(out(index), repository) < 0) {
    throw Error("cannot read git's index, to find your edits: " + last_error(),
                "commit them and name both commits; libgit2 cannot read a split or sparse index, "
                "or one written with index.skipHash");
  }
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

bool left_out_by_sparse_checkout(git_index* index, const char* path) {
  const git_index_entry* const entry = git_index_get_bypath(index, path, 0);
  return entry != nullptr && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0;
}

void apply_edits(git_repository* repository, git_index* index, const std::string& prefix,
                 Snapshot& snapshot) {
  git_diff_options options{.version = GIT_DIFF_OPTIONS_VERSION,
                           .flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                                    GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_IGNORE_SUBMODULES};
  Owned<git_diff, git_diff_free> diff;
  check(git_diff_index_to_workdir(out(diff), repository, index, &options), "look for edits");

  const fs::path workdir = git_repository_workdir(repository);
  const auto store = store_of(repository, prefix);
  for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
    process::throw_if_interrupted();
    const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
    const char* const path = delta.new_file.path;
    const fs::path on_disk = workdir / path;
    const auto status = fs::symlink_status(on_disk);
    if (delta.status != GIT_DELTA_DELETED && (fs::is_regular_file(status) || is_symlink(status))) {
      const FileKind kind = kind_of(delta.new_file.mode);
      snapshot[prefix + path] = {kind, hash_file(on_disk, kind), store, on_disk,
                                 delta.status == GIT_DELTA_UNTRACKED};
    } else if (!left_out_by_sparse_checkout(index, path)) {
      snapshot.erase(prefix + path);
    }
  }
}

}  // namespace

void list_commit(git_repository* repository, const git_oid& commit, const std::string& prefix,
                 Snapshot& snapshot) {
  Owned<git_commit, git_commit_free> object;
  check(git_commit_lookup(out(object), repository, &commit), "read a commit");
  const auto store = store_of(repository, prefix);

  std::vector<std::pair<std::string, git_oid>> folders{{"", *git_commit_tree_id(object.get())}};
  while (!folders.empty()) {
    const auto [folder, id] = folders.back();
    folders.pop_back();
    TreeHandle tree;
    check(git_tree_lookup(out(tree), repository, &id), "read the folders of a commit");
    for (std::size_t i = 0; i < git_tree_entrycount(tree.get()); ++i) {
      const git_tree_entry* const entry = git_tree_entry_byindex(tree.get(), i);
      const std::string path = folder + git_tree_entry_name(entry);
      refuse_unsafe_name(git_tree_entry_name(entry), path);
      const git_oid& entry_id = *git_tree_entry_id(entry);
      switch (const git_filemode_t mode = git_tree_entry_filemode(entry)) {
        case GIT_FILEMODE_TREE: folders.emplace_back(path + "/", entry_id); break;
        case GIT_FILEMODE_COMMIT:
          list_submodule(repository, path, entry_id, prefix, snapshot);
          break;
        default: snapshot[prefix + path] = {kind_of(mode), to_id(entry_id), store};
      }
    }
  }
}

void list_working_tree(git_repository* repository, const std::string& prefix, Snapshot& snapshot) {
  const IndexHandle index = read_index(repository);
  reveal_hidden_edits(index.get(), git_repository_workdir(repository));

  const auto store = store_of(repository, prefix);
  for (std::size_t i = 0; i < git_index_entrycount(index.get()); ++i) {
    const git_index_entry& entry = *git_index_get_byindex(index.get(), i);
    if (entry.mode != GIT_FILEMODE_COMMIT) {
      snapshot[prefix + entry.path] = {kind_of(entry.mode), to_id(entry.id), store};
    } else if (const RepositoryHandle module = open_checked_out(repository, entry.path)) {
      list_working_tree(module.get(), prefix + entry.path + "/", snapshot);
    } else {
      list_submodule(repository, entry.path, entry.id, prefix, snapshot);
    }
  }
  apply_edits(repository, index.get(), prefix, snapshot);
}

}  // namespace perfgate::git
