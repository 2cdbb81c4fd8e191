#pragma once

#include <string>

#include "model/report.hpp"

namespace perfgate::report {

// For --verbose: a table of each side's counted runs. Empty if there are none.
std::string statistics_table(const Report& report);

}  // namespace perfgate::report
