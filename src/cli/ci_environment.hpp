#pragma once

#include <string>

#include "gate/request.hpp"

namespace perfgate::cli {

// An environment variable. Empty if it is not set.
std::string variable(const char* name);

bool on_github();
bool in_ci();

// What GitHub, GitLab or Jenkins says that it is building. Empty anywhere else.
std::optional<gate::CiEvent> read_ci_event();

// The folder that the CI system checked out to. Empty outside CI.
fs::path ci_workspace();

}  // namespace perfgate::cli
