#pragma once

#include "util/files.hpp"
#include "util/progress.hpp"

namespace perfgate::slurm {

// Inside an allocation: measures what the order in `folder` names, and leaves the result there.
void work(const fs::path& folder, Progress& progress);

}  // namespace perfgate::slurm
