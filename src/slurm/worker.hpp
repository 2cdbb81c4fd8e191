#pragma once

#include "core/files.hpp"
#include "core/progress.hpp"

namespace perfgate::slurm {

// Inside an allocation: measures what the order in `folder` names, and leaves the result there.
void work(const fs::path& folder, Progress& progress);

}  // namespace perfgate::slurm
