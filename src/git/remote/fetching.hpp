#pragma once

#include "util/progress.hpp"

namespace perfgate::git {

// Whether commits may be fetched, and where to say so. A commit's own files, in a partial clone
// or in LFS, are always fetched, as git would for a checkout.
struct Fetching {
  bool commits = false;
  Progress* progress = nullptr;
};

}  // namespace perfgate::git
