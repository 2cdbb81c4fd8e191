#pragma once

#include "gate/request.hpp"
#include "model/report.hpp"

namespace perfgate::gate {

// Judges results that exist already: each side is a file, or a folder with a file per run.
void judge_files(const Request& request, Report& report);

}  // namespace perfgate::gate
