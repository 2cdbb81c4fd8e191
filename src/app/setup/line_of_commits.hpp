#pragma once

#include <vector>

#include "git/repository.hpp"

namespace perfgate::app {

// From `oldest` to `newest`, both included, by the first parent that leads there. Throws Error
// unless `oldest` is an ancestor of `newest`.
std::vector<git::Commit> line_of_commits(const git::Repository& repository,
                                         const git::Commit& oldest, const git::Commit& newest);

}  // namespace perfgate::app
