#pragma once

#include "gate/request.hpp"
#include "model/report.hpp"
#include "util/progress.hpp"

namespace perfgate::gate {

// Builds, measures and judges. `report` is filled in as the work goes, so that it holds what
// is known when this throws.
// Returns what the history should keep of the run, if the request names one.
RunFacts compare(const Request& request, Progress& progress, Report& report);

}  // namespace perfgate::gate
