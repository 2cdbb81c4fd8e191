#pragma once

#include <string>

#include "gate/request.hpp"
#include "util/progress.hpp"

namespace perfgate::gate {

// Writes a perfgate.toml for the project in the present folder, after trying its commands on a
// copy of the working tree. Returns what to tell the user. With `dry_run` it writes nothing.
std::string init(const Request& request, bool dry_run, Progress& progress);

}  // namespace perfgate::gate
