#pragma once

#include <string>

#include "model/report.hpp"

namespace perfgate::report {

// The table, worst result first, then its notes, and last the conclusion.
std::string to_terminal(const Report& report, bool colour, bool verbose = false);

}  // namespace perfgate::report
