#pragma once

#include "core/comparison.hpp"
#include "core/progress.hpp"
#include "gate/request.hpp"

namespace perfgate::gate {

// Builds, measures and judges. `comparison` is filled in as the work goes, so that it holds what
// is known when this throws.
// Returns what the history should keep of the run, if the request names one.
RunFacts compare(const Request& request, Progress& progress, Comparison& comparison);

}  // namespace perfgate::gate
