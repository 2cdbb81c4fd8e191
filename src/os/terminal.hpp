#pragma once

#include <cstddef>
#include <optional>

namespace perfgate::os {

// In columns. Empty unless the descriptor is a terminal that can move its cursor.
std::optional<std::size_t> terminal_width(int descriptor);

// If a standard stream were closed, the next file to be opened would take its place.
void fill_standard_streams();

}  // namespace perfgate::os
