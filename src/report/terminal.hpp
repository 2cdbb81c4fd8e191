#pragma once

#include <string>

#include "model/report.hpp"

namespace perfgate::report {

// The table, worst result first, then its notes, and last the conclusion.
std::string to_terminal(const Report& report, bool colour, bool verbose = false);

// Each distinct error in full, with the output behind it and its fix. For standard error.
std::string error_details(const Report& report);

}  // namespace perfgate::report
