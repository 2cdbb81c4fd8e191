#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/units.hpp"

namespace perfgate::formats {

struct Converted {
  double value = 0;
  std::string unread;  // What follows the number, if it looks like a unit and could not be used.
};

// Of a time in parts, such as 1h2m3.5s, that starts with `number`.
std::optional<double> seconds_in_parts(double number, std::string_view after);

// `number` in the `expected` unit, going by the unit that `after` starts with, if it does.
Converted read_printed_unit(double number, std::string_view after, const Quantity& expected);

}  // namespace perfgate::formats
