#pragma once

#include <git2.h>

#include <memory>
#include <string>
#include <type_traits>

#include "git/snapshot.hpp"
#include "util/files.hpp"

// Ownership, errors and the common calls of libgit2. Private to this folder.
namespace perfgate::git {

// The deleter converts to the function `Free`, and so can be called like it.
template <class T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

using RepositoryHandle = Owned<git_repository, git_repository_free>;
using ObjectHandle = Owned<git_object, git_object_free>;
using TreeHandle = Owned<git_tree, git_tree_free>;
using BlobHandle = Owned<git_blob, git_blob_free>;
using CommitHandle = Owned<git_commit, git_commit_free>;
using IndexHandle = Owned<git_index, git_index_free>;

// Passes an owner where libgit2 wants a T** to fill: `git_blob_lookup(Out(blob), ...)`.
template <class Owner>
class Out {
 public:
  explicit Out(Owner& owner) : owner_(owner) {}
  Out(const Out&) = delete;
  Out& operator=(const Out&) = delete;
  ~Out() { owner_.reset(pointer_); }
  operator typename Owner::pointer *() { return &pointer_; }

 private:
  Owner& owner_;
  typename Owner::pointer pointer_ = nullptr;
};

void start_library();

// libgit2's own words for the call that just failed.
std::string last_error();
std::string fix_for_last_error();

// Throws Error if `status` is a failure. `doing` completes "cannot ...".
void check(int status, const std::string& doing);

// The repository that holds `folder`. Another user's opens only if git itself would open it, or
// `folder` lies in `trusted_folder`. Throws Error with the cause.
RepositoryHandle open_repository(const fs::path& folder, const fs::path& trusted_folder);
// Opens the repository at `folder` itself, not one above it. Null if there is none.
RepositoryHandle open_exactly(const fs::path& folder);
RepositoryHandle open_store(const Store& store);
// The top of the working tree; for a bare repository, its own folder.
fs::path folder_of(git_repository* repository);

BlobHandle read_blob(git_repository* repository, const File& file, const std::string& path);
std::string_view content_of(const git_blob* blob);

ObjectId to_id(const git_oid& oid);
git_oid to_oid(const ObjectId& id);

// Whether `text` is a whole object id: forty hex digits.
bool is_full_id(std::string_view text);
// Null unless the repository holds the commit with this full id.
CommitHandle find_commit(git_repository* repository, const std::string& id);

// From the repository's configuration or the user's. Empty if it is not set.
std::string config_value(git_repository* repository, const std::string& key);

}  // namespace perfgate::git
