#pragma once

#include <vector>

#include "core/comparison.hpp"
#include "git/repository.hpp"
#include "policy/suite.hpp"

namespace perfgate::gate {

std::vector<policy::Acceptance> accepted_by_flags(const std::vector<std::string>& globs);

// From the Perfgate-Accept trailers of the commits that head has and base lacks. A trailer that
// cannot have its effect on `suite` gets a notice in `comparison`.
std::vector<policy::Acceptance> accepted_by_trailers(const git::Repository& repository,
                                                     const std::vector<Series>& suite,
                                                     Comparison& comparison);

}  // namespace perfgate::gate
