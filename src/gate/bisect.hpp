#pragma once

#include "gate/request.hpp"
#include "model/report.hpp"
#include "util/progress.hpp"

namespace perfgate::gate {

// Confirms a regression between the request's two commits, and finds where it arose.
void bisect(const Request& request, Progress& progress, Report& report);

}  // namespace perfgate::gate
