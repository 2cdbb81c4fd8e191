#pragma once

#include <string>

#include "core/comparison.hpp"

namespace perfgate::report {

// The table, worst result first, then its notes, and last the conclusion.
std::string to_terminal(const Comparison& comparison, bool colour, bool verbose = false);

// Each distinct error in full, with the output behind it and its fix. For standard error.
std::string error_details(const Comparison& comparison);

}  // namespace perfgate::report
