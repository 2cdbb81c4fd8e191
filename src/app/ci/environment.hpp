#pragma once

#include <optional>

#include "app/ci/event.hpp"
#include "git/repository.hpp"

namespace perfgate::app {

bool on_github();
bool in_ci();
// Whether the job is for a pull or merge request, or for an entry of a merge queue.
bool judges_a_proposed_change();

// What GitHub, GitLab or Jenkins says that it is building. Empty anywhere else.
std::optional<CiEvent> read_ci_event();

// Those of the pull or merge request, as they were when the job was started.
std::vector<std::string> labels_of_the_change();

// The folder that the CI system checked out to. Empty outside CI.
fs::path ci_workspace();

git::Access git_access();

}  // namespace perfgate::app
