#pragma once

#include "git/libgit2.hpp"

namespace perfgate::git {

// The repository that holds `folder`. Another user's opens only if git itself would open it, or
// `folder` lies in `trusted_folder`. Throws Error with the cause.
RepositoryHandle open_repository(const fs::path& folder, const fs::path& trusted_folder);

}  // namespace perfgate::git
