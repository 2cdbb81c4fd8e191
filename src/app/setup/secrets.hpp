#pragma once

#include "util/command.hpp"
#include "util/progress.hpp"

namespace perfgate::app {

// perfgate's own environment, without tokens and without the files that steer a GitHub job.
Environment environment_for_commands(const std::vector<std::string>& pass_env, Progress& progress);

}  // namespace perfgate::app
