#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfgate {

// An amount of a base unit: s, B, 1/s, B/s or count. A unit that perfgate does not know is its
// own base unit.
struct Quantity {
  double value = 0;
  std::string unit;
  std::string counted;  // In a rate: "errors", of "errors/s".
};

enum class Dimension { time, size, rate, other };

Dimension dimension_of(std::string_view base_unit);

// One of the named unit: "ms" is {0.001, "s"}. No unit at all is a count.
Quantity parse_unit(std::string_view name);

// A number and its unit: "200ms", "64 MiB", "12".
std::optional<Quantity> parse_quantity(std::string_view text);

// Seconds, from "90s" or "30m". Empty unless it is a time above 0 and under a year.
std::optional<double> parse_duration(std::string_view text);

// "5%" is 0.05. Empty for a bare or negative number.
std::optional<double> parse_percentage(std::string_view text);

// About four digits, in the multiple of the base unit that suits `scale_for`.
std::string format_value(double value, std::string_view unit, double scale_for);
std::string format_value(double value, std::string_view unit);
// In `declared`, such as "req/s". Empty if that is no spelling of `unit`, or far too large or
// small.
std::optional<std::string> format_as_declared(double value, std::string_view unit,
                                              std::string_view declared, double scale_for);

// A time in round figures: "0.4 s", "12 s", "3 min".
std::string format_duration(double seconds);

// 0.121 is "+12.1%".
std::string format_change(double fraction);
// "[+10.3%, +13.8%]".
std::string format_interval(double low, double high);

// 0.05 is "5%".
std::string format_percentage(double fraction);

}  // namespace perfgate
