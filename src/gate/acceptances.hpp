#pragma once

#include <vector>

#include "git/repository.hpp"
#include "model/report.hpp"
#include "policy/suite.hpp"

namespace perfgate::gate {

std::vector<policy::Acceptance> accepted_by_flags(const std::vector<std::string>& globs);

// From the Perfgate-Accept trailers of the commits that head has and base lacks. A trailer that
// cannot have its effect on `suite` gets a notice in `report`.
std::vector<policy::Acceptance> accepted_by_trailers(const git::Repository& repository,
                                                     const std::vector<Series>& suite,
                                                     Report& report);

}  // namespace perfgate::gate
