#pragma once

#include "cli/options.hpp"
#include "model/report.hpp"

namespace perfgate::cli {

// Gives a GitHub job its annotations, its summary and the step's outputs. None needs a token, and
// a failure to write one never changes the verdict.
void tell_github_job(const Report& report, const Destinations& destinations);

}  // namespace perfgate::cli
