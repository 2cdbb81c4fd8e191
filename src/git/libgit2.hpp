#pragma once

#include <git2.h>

#include <memory>
#include <string>

#include "core/files.hpp"
#include "git/snapshot.hpp"

// Ownership and errors for libgit2. Private to this folder.
namespace perfgate::git {

template <auto Free>
struct Freeing {
  template <class T>
  void operator()(T* pointer) const {
    Free(pointer);
  }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;

using RepositoryHandle = Owned<git_repository, git_repository_free>;
using ObjectHandle = Owned<git_object, git_object_free>;
using TreeHandle = Owned<git_tree, git_tree_free>;
using BlobHandle = Owned<git_blob, git_blob_free>;
using IndexHandle = Owned<git_index, git_index_free>;

// Passes an owner where libgit2 wants a T** to fill: `git_blob_lookup(out(blob), ...)`.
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

template <class Owner>
Out<Owner> out(Owner& owner) {
  return Out<Owner>(owner);
}

void start_library();

// libgit2's own words for the call that just failed.
std::string last_error();

// Throws Error if `status` is a failure. `doing` completes "cannot ...".
void check(int status, const std::string& doing);

// Opens the repository at `folder` itself, not one above it. Null if there is none.
RepositoryHandle open_exactly(const fs::path& folder);

BlobHandle read_blob(git_repository* repository, const File& file, const std::string& path);
std::string_view content_of(const git_blob* blob);

ObjectId to_id(const git_oid& oid);

}  // namespace perfgate::git
