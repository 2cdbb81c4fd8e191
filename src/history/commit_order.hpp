#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/history.hpp"

namespace perfgate::history {

// Oldest first. Dates decide only what ancestry does not: they tie after a rebase, and clocks err.
std::vector<CommitFacts> in_commit_order(const std::map<std::string, CommitFacts>& commits);

}  // namespace perfgate::history
