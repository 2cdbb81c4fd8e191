#pragma once

#include <string>

#include "core/comparison.hpp"

namespace perfgate::report {

// For --verbose: a table of each side's counted runs. Empty if there are none.
std::string statistics_table(const Comparison& comparison);

}  // namespace perfgate::report
