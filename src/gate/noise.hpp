#pragma once

#include "gate/request.hpp"
#include "model/report.hpp"
#include "util/progress.hpp"

namespace perfgate::gate {

// Compares the request's head, or the working tree, with a second build of itself, and gives each
// result its `noise`. Only an error makes the run fail.
void measure_noise(const Request& request, Progress& progress, Report& report);

}  // namespace perfgate::gate
