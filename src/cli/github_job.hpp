#pragma once

#include "cli/console.hpp"
#include "report/formats.hpp"

namespace perfgate::cli {

// Gives a GitHub job its annotations, its summary and the step's outputs. None needs a token, and
// a failure to write one never changes the verdict.
void tell_github_job(const Report& report, const report::Destinations& destinations, Screen& log);

}  // namespace perfgate::cli
