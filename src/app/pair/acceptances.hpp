#pragma once

#include "app/request.hpp"
#include "git/repository.hpp"
#include "policy/policy.hpp"

namespace perfgate::app {

std::vector<policy::Acceptance> accepted_by_flags(const std::vector<std::string>& globs);
// Those, and the labels of the change that the CI job is for.
std::vector<policy::Acceptance> accepted_by(const AcceptingRequest& request);

struct Trailers {
  std::vector<policy::Acceptance> accepted;
  std::vector<std::string> notices;  // Of those that cannot have their effect on the suite.
};

// The Perfgate-Accept trailers of the commits that head has and base lacks. `suite` is null
// where only a part of it is known.
Trailers read_trailers(const git::Repository& repository, const Sides<std::string>& commits,
                       const std::vector<Series>* suite);

}  // namespace perfgate::app
