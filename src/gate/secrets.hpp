#pragma once

#include "gate/request.hpp"
#include "util/command.hpp"
#include "util/progress.hpp"

namespace perfgate::gate {

// perfgate's own environment, without tokens and without the files that steer a GitHub job.
Environment environment_for_commands(const Request& request, Progress& progress);

}  // namespace perfgate::gate
