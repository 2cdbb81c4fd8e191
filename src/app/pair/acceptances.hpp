#pragma once

#include "git/repository.hpp"
#include "policy/policy.hpp"

namespace perfgate::app {

std::vector<policy::Acceptance> accepted_by_flags(const std::vector<std::string>& globs);

struct Trailers {
  std::vector<policy::Acceptance> accepted;
  std::vector<std::string> notices;  // Of those that cannot have their effect on the suite.
};

// The Perfgate-Accept trailers of the commits that head has and base lacks.
Trailers read_trailers(const git::Repository& repository, const Sides<std::string>& commits,
                       const std::vector<Series>& suite);

}  // namespace perfgate::app
