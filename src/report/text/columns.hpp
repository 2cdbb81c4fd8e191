#pragma once

#include <string>
#include <vector>

namespace perfgate::report {

using Cells = std::vector<std::string>;

// One line for each row, with no trailing spaces. `alignment` has a '<' or '>' for each column.
std::vector<std::string> align_columns(const std::vector<Cells>& rows, std::string_view alignment);

}  // namespace perfgate::report
