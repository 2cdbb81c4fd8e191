#pragma once

#include <string>

namespace perfgate::testing {

// What the readers make of `text`, as the file "f": the format, then a line for each reading, with
// its unit, direction, any action but "fail" and values, then one for each absence, and for each
// thing that was not read.
std::string results_in(const std::string& text, const std::string& format = "");

// Why `text` is refused, or else what was not read in it, with the fixes.
std::string complaints_about(const std::string& text, const std::string& format = "");

}  // namespace perfgate::testing
