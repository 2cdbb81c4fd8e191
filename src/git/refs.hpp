#pragma once

#include <map>
#include <string>

#include "git/libgit2.hpp"

// All that reads references. libgit2 reads those that are kept as files, and the git program reads
// any other kind, such as a reftable. Each throws Error if neither can. Private to this folder.
namespace perfgate::git {

struct Lookup {
  ObjectHandle object;
  std::string failure;  // Why there is no object.
};

// What a revision such as "main~2" names. Never fetches.
Lookup look_up_revision(git_repository* repository, const std::string& revision);

// The id of the commit that is checked out. Empty before a branch's first commit.
std::string head_commit(git_repository* repository);

// The branch that is checked out. Empty if HEAD is detached, or has no commit.
std::string head_branch(git_repository* repository);

// The id that each tag holds, by the tag's full name.
std::map<std::string, std::string> tags_of(git_repository* repository);

}  // namespace perfgate::git
