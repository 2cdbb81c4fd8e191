#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::measure {

// The bytes in a `size` benchmark's file, or in all the files of its folder, on each side that
// was built.
Series measure_size(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
                    std::vector<std::string>& warnings);

}  // namespace perfgate::measure
