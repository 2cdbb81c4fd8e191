#pragma once

#include <vector>

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "model/report.hpp"

namespace perfgate::cli {

// The destinations that are files.
std::vector<fs::path> report_files(const report::Destinations& destinations);

// Forgets any destination that would overwrite an input or another report, and says why.
std::optional<Problem> drop_harmful_destinations(Options& options);

// Writes the report files, then the errors and the table. A report that cannot be written turns
// a pass into an error, in `report` and in the other outputs.
void publish(Report& report, const Options& options, Console& console);

}  // namespace perfgate::cli
