#pragma once

#include "core/comparison.hpp"
#include "core/progress.hpp"
#include "gate/request.hpp"

namespace perfgate::gate {

// Compares the request's head, or the working tree, with a second build of itself, and gives each
// result its `noise`. Only an error makes the run fail.
void measure_noise(const Request& request, Progress& progress, Comparison& comparison);

}  // namespace perfgate::gate
