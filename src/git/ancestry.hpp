#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "git/remote/remote.hpp"

// Questions about history, with commits as full ids. libgit2 1.5 cannot walk a shallow clone, and
// later versions hide the parents at its edge, so those are walked here.
namespace perfgate::git {

// As the commit names them, whether or not they are in the clone.
std::vector<std::string> parents_of(git_repository* repository, const std::string& commit);

// How many commits it reaches, itself too. 0 if the clone lacks some.
std::int64_t depth_of(git_repository* repository, const std::string& commit);

// How head's history differs from base's.
struct Divergence {
  std::vector<std::string> commits;  // Head's own, which base lacks.
  std::optional<std::string> merge_base;
};

// Deepens a shallow clone as far as the answer needs, or throws the Error that says how to.
Divergence diverge(git_repository* repository, const Remote& remote, const std::string& base,
                   const std::string& head);

}  // namespace perfgate::git
