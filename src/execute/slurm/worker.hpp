#pragma once

#include "os/host.hpp"
#include "util/files.hpp"
#include "util/progress.hpp"

namespace perfgate::execute {

// Inside an allocation: measures what the order in `folder` names, and leaves the result there.
void work(const fs::path& folder, os::Host& host, Progress& progress);

}  // namespace perfgate::execute
