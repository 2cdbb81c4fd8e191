#pragma once

#include <ctime>

#include "util/files.hpp"

namespace perfgate::git {

// What root fetches into another user's git folder, that user could not remove. When this ends,
// it hands over whatever was made there in the meantime.
class OwnerKeeper {
 public:
  explicit OwnerKeeper(fs::path git_folder);
  OwnerKeeper(const OwnerKeeper&) = delete;
  OwnerKeeper& operator=(const OwnerKeeper&) = delete;
  ~OwnerKeeper();

 private:
  fs::path folder_;
  std::time_t since_;
};

}  // namespace perfgate::git
