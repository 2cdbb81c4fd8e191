#pragma once

#include <string>
#include <variant>

#include "git/repository.hpp"
#include "model/side.hpp"

// What a CI system says that it is building. Empty text means that it did not say.
namespace perfgate::app {

// A pull or merge request.
struct ChangeEvent {
  std::string title;          // "GitHub pull request".
  std::string target;         // The branch that it is to be merged into.
  std::string target_ref;     // Where the checkout has just put that branch, if anywhere.
  std::string target_commit;  // Where that branch once was.
  std::string tip;            // A revision for the change's own last commit.
  std::string test_merge;     // A revision for a merge that has the target as its first parent.
  std::string base;           // The commit to compare with, where the CI system knows it.
  bool checkout_may_differ = false;  // The job chooses what to check out; `tip` is then an id.
  // Of a change from a fork, each as OWNER/NAME. The fork's may be the owner alone.
  std::string fork;
  std::string target_project;
};

// A merge queue's entry.
struct QueueEvent {
  std::string title;
  std::string base;
  std::string head;
};

// A push, or any other build of a branch.
struct BranchEvent {
  std::string title;
  std::string before;  // Where the branch was.
  std::string after;   // If set, the CI system vouches that this commit descends from `before`.
  std::string branch;
  std::string default_branch;
};

using CiEvent = std::variant<ChangeEvent, QueueEvent, BranchEvent>;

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
