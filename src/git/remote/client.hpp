#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/files.hpp"
#include "util/shell/command.hpp"

// The git program, for what libgit2 cannot do.
namespace perfgate::git {

struct Reply {
  std::optional<std::string> failure;  // With the end of git's own message.
  std::string output;
  std::string last_lines;  // Of both streams, ready for a message.
};

// Runs git in `folder`. It never prompts, and starts no maintenance.
Reply run_git(const fs::path& folder, const std::vector<std::string>& arguments,
              const Environment& more = {});

// A git hook sets variables that would point any git at the user's own repository and index.
void forget_hook_variables(Environment& environment);

}  // namespace perfgate::git
