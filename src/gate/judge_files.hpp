#pragma once

#include "core/comparison.hpp"
#include "gate/request.hpp"

namespace perfgate::gate {

// Judges results that exist already: each side is a file, or a folder with a file per run.
void judge_files(const Request& request, Comparison& comparison);

}  // namespace perfgate::gate
