#pragma once

#include "config/starter.hpp"
#include "gate/request.hpp"
#include "util/progress.hpp"

namespace perfgate::gate {

// Tries a starter's commands on a copy of the working tree, and fills in its benchmarks from what
// the build made. Throws Error if the result would not run.
void rehearse(config::Starter& starter, const Request& request, Progress& progress);

}  // namespace perfgate::gate
