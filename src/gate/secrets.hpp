#pragma once

#include "core/command.hpp"
#include "core/progress.hpp"
#include "gate/request.hpp"

namespace perfgate::gate {

// perfgate's own environment, without tokens and without the files that steer a GitHub job.
Environment environment_for_commands(const Request& request, Progress& progress);

}  // namespace perfgate::gate
