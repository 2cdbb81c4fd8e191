#pragma once

#include <string>

#include "git/remote/remote.hpp"

namespace perfgate::git {

struct Submodule {
  git_repository* parent;
  std::string parent_commit;  // Whose .gitmodules describes it.
  std::string path;           // In the parent.
  std::string shown_path;     // From the top of the outermost repository.
  std::string commit;
};

// The submodule's repository in the parent's working tree. Null if it is not checked out.
RepositoryHandle open_checked_out(git_repository* parent, const std::string& path);

// A repository that holds the submodule's commit. Where fetching is allowed, one that was never
// initialised is fetched into the parent's git folder. Throws Error if there is none.
RepositoryHandle open_submodule(const Submodule& submodule, Fetching fetching);

}  // namespace perfgate::git
