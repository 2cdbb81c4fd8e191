#pragma once

#include "core/comparison.hpp"
#include "core/progress.hpp"
#include "gate/request.hpp"

namespace perfgate::gate {

// Builds, measures and judges. `comparison` is filled in as the work goes, so that it holds what
// is known when this throws.
void compare(const Request& request, Progress& progress, Comparison& comparison);

}  // namespace perfgate::gate
