#pragma once

#include "core/comparison.hpp"
#include "core/progress.hpp"
#include "gate/request.hpp"

namespace perfgate::gate {

// Confirms a regression between the request's two commits, and finds where it arose.
void bisect(const Request& request, Progress& progress, Comparison& comparison);

}  // namespace perfgate::gate
