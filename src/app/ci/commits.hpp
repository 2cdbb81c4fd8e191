#pragma once

#include <string>

#include "app/ci/event.hpp"
#include "git/repository.hpp"
#include "model/side.hpp"

namespace perfgate::app {

struct CiCommits {
  Sides<git::Commit> commits;
  std::string base_name;
  std::string reason;
  std::string doubt;  // Set if a part of the change may be in base.
};

// The two commits that differ by the event's change and by nothing else. Throws Error rather than
// guess a pair that would leave the change out.
CiCommits commits_for(const CiEvent& event, const git::Repository& repository);

}  // namespace perfgate::app
