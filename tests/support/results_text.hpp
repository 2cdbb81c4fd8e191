#pragma once

#include <string>

namespace perfgate::testing {

// What the readers make of `text`, as the file "f": the format, then a line for each reading, with
// its unit, direction, any action but "fail" and values, then one for each absence.
std::string results_in(const std::string& text, const std::string& format = "");

}  // namespace perfgate::testing
