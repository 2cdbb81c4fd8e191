#include "util/units.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>
#include <map>
#include <vector>

#include "util/text.hpp"

namespace perfgate {
namespace {

constexpr double kibi = 1024;
constexpr double mebi = kibi * kibi;
constexpr double gibi = mebi * kibi;

using Factors = std::map<std::string, double, std::less<>>;

std::optional<double> look_up(const Factors& factors, std::string_view name) {
  const auto found = factors.find(name);
  return found == factors.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> seconds_in(std::string_view name) {
  static const Factors symbols{{"ps", 1e-12},     {"ns", 1e-9}, {"us", 1e-6}, {"\u00b5s", 1e-6},
                               {"\u03bcs", 1e-6}, {"ms", 1e-3}, {"s", 1},     {"h", 3600}};
  static const Factors words{{"psec", 1e-12},       {"picosecond", 1e-12},
                             {"nsec", 1e-9},        {"nanosecond", 1e-9},
                             {"nano", 1e-9},        {"usec", 1e-6},
                             {"\u00b5sec", 1e-6},   {"\u03bcsec", 1e-6},
                             {"microsecond", 1e-6}, {"micro", 1e-6},
                             {"msec", 1e-3},        {"millisecond", 1e-3},
                             {"milli", 1e-3},       {"sec", 1},
                             {"second", 1},         {"min", 60},
                             {"minute", 60},        {"hr", 3600},
                             {"hour", 3600}};
  if (name == "m") return 60;  // "M" is a million.
  std::string lower = lower_case(name);
  if (const auto factor = look_up(symbols, lower)) return factor;
  if (lower.ends_with('s')) lower.pop_back();
  return look_up(words, lower);
}

std::optional<double> bytes_in(std::string_view name) {
  // Case matters: "Mb" is megabits.
  static const Factors symbols{{"B", 1},      {"kB", 1e3},   {"KB", 1e3},         {"MB", 1e6},
                               {"GB", 1e9},   {"TB", 1e12},  {"KiB", kibi},       {"kiB", kibi},
                               {"MiB", mebi}, {"GiB", gibi}, {"TiB", gibi * kibi}};
  static const Factors words{{"byte", 1},        {"kbyte", 1e3},     {"kilobyte", 1e3},
                             {"mbyte", 1e6},     {"megabyte", 1e6},  {"gbyte", 1e9},
                             {"gigabyte", 1e9},  {"terabyte", 1e12}, {"kibibyte", kibi},
                             {"mebibyte", mebi}, {"gibibyte", gibi}};
  if (const auto factor = look_up(symbols, name)) return factor;
  std::string lower = lower_case(name);
  if (lower.ends_with('s')) lower.pop_back();
  return look_up(words, lower);
}

// How many events one `name` stands for, in a rate such as "req/s" or "Mops/s".
double events_in(std::string_view name) {
  static const RE2 multiple("([kKMGT]) ?(?i:(?:op|req|item|elem|char|msg|row|flop|bit)s?|b)?");
  static const Factors factors{{"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}};
  std::string prefix;
  return RE2::FullMatch(std::string(name), multiple, &prefix) ? factors.at(prefix) : 1;
}

// "kIOPS" is "k/s", "MBps" is "MB/s", and "rows per second" is "rows/second".
std::string with_a_slash(std::string_view name) {
  static const RE2 abbreviated(R"(^([kKMGT]?)(?i:Hz|iops|flops|[fqrt]ps|pps)$)");
  static const RE2 of_data(R"(^([kKMGT]?i?[bB])ps$)");
  static const RE2 in_words(R"((?i)[ _-]per[ _-])");
  std::string text(name);
  if (!RE2::Replace(&text, abbreviated, "\\1/s") && !RE2::Replace(&text, of_data, "\\1/s"))
    RE2::Replace(&text, in_words, "/");
  return text;
}

struct Multiple {
  double factor;
  std::string_view name;
};

// The largest multiple of `unit` that does not exceed `size`, else the smallest.
Multiple multiple_for(std::string_view unit, double size) {
  static const std::map<std::string_view, std::vector<Multiple>> multiples{
      {"s", {{1e-9, "ns"}, {1e-6, "us"}, {1e-3, "ms"}, {1, "s"}}},
      {"B", {{1, "B"}, {kibi, "KiB"}, {mebi, "MiB"}, {gibi, "GiB"}}},
      {"B/s", {{1, "B/s"}, {kibi, "KiB/s"}, {mebi, "MiB/s"}, {gibi, "GiB/s"}}},
      {"1/s", {{1, "/s"}, {1e3, "k/s"}, {1e6, "M/s"}, {1e9, "G/s"}}},
      {"count", {{1, ""}}}};
  const auto found = multiples.find(unit);
  if (found == multiples.end()) return {1, unit};
  if (size == 0 && unit == "s") return {1, unit};
  Multiple chosen = found->second.front();
  for (const auto& multiple : found->second) {
    if (size >= multiple.factor) chosen = multiple;
  }
  return chosen;
}

}  // namespace

Dimension dimension_of(std::string_view base_unit) {
  if (base_unit == "s") return Dimension::time;
  if (base_unit == "B") return Dimension::size;
  return base_unit.ends_with("/s") ? Dimension::rate : Dimension::other;
}

Quantity parse_unit(std::string_view name) {
  name = trim(name);
  if (name.empty() || lower_case(name) == "count") return {1, "count"};
  if (const auto seconds = seconds_in(name)) return {*seconds, "s"};
  if (const auto bytes = bytes_in(name)) return {*bytes, "B"};

  const std::string ratio = with_a_slash(name);
  if (const auto slash = ratio.find('/'); slash != std::string::npos) {
    const auto amount = trim(std::string_view(ratio).substr(0, slash));
    const auto per = trim(std::string_view(ratio).substr(slash + 1));
    const auto period = seconds_in(per);
    const auto seconds = seconds_in(amount);
    const auto bytes = bytes_in(amount);
    if (period && bytes) return {*bytes / *period, "B/s"};
    if (period && !seconds) return {events_in(amount) / *period, "1/s", std::string(amount)};
    if (!period && seconds) return {*seconds, "s"};  // ns/op
    if (!period && bytes) return {*bytes, "B"};
  }
  return {1, clean_line(name)};
}

std::optional<Quantity> parse_quantity(std::string_view text) {
  static const RE2 form(R"(\s*([-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?)\s*([^\s,.]*)\s*)");
  std::string digits;
  std::string unit;
  if (!RE2::FullMatch(std::string(text), form, &digits, &unit)) return std::nullopt;
  const auto number = parse_number(digits);
  if (!number) return std::nullopt;
  Quantity quantity = parse_unit(unit);
  quantity.value *= *number;
  return quantity;
}

std::optional<double> parse_duration(std::string_view text) {
  constexpr double year = 365 * 24 * 3600;
  const auto quantity = parse_quantity(text);
  if (!quantity || quantity->unit != "s" || quantity->value <= 0 || quantity->value >= year) {
    return std::nullopt;
  }
  return quantity->value;
}

std::optional<double> parse_percentage(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || quantity->unit != "%" || quantity->value < 0) return std::nullopt;
  return quantity->value / 100;
}

std::string format_value(double value, std::string_view unit, double scale_for) {
  const Multiple multiple = multiple_for(unit, std::abs(scale_for));
  const double scaled = value / multiple.factor;
  const double size = std::abs(scale_for) / multiple.factor;
  const bool whole = multiple.factor == 1 && unit != "s" && scaled == std::round(scaled);
  std::string number;
  if (scaled != 0 && (std::abs(scaled) < 0.01 || std::abs(scaled) >= 1e15)) {
    number = fmt::format("{:.3g}", scaled);
  } else if (whole || size >= 1000 || scaled == 0) {
    number = fmt::format("{:.0f}", scaled);
  } else {
    constexpr double rounds_up = 1.00005;  // 99.999 is "100.0".
    const int decimals = 3 - static_cast<int>(std::log10(std::max(size * rounds_up, 1.0)));
    number = fmt::format("{:.{}f}", scaled, decimals);
  }
  return multiple.name.empty() ? number : fmt::format("{} {}", number, multiple.name);
}

std::string format_value(double value, std::string_view unit) {
  return format_value(value, unit, value);
}

std::optional<std::string> format_as_declared(double value, std::string_view unit,
                                              std::string_view declared, double scale_for) {
  const Quantity own = parse_unit(declared);
  const double size = std::abs(scale_for) / own.value;
  if (own.unit != unit || dimension_of(unit) == Dimension::other) return std::nullopt;
  if (value != 0 && (size < 1e-3 || size >= 1e9)) return std::nullopt;
  constexpr double rounds_up = 1.00005;
  const double scaled = value / own.value;
  const bool is_whole =
      value == 0 || (own.value == 1 && unit != "s" && scaled == std::round(scaled));
  const int decimals =
      is_whole ? 0 : std::max(3 - static_cast<int>(std::floor(std::log10(size * rounds_up))), 0);
  return fmt::format("{:.{}f} {}", scaled, decimals, declared == "1/s" ? "/s" : trim(declared));
}

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.2g} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string format_change(double fraction) {
  if (std::abs(fraction) >= 1e4) return fmt::format("{:+.0e}%", fraction * 100);
  if (std::abs(fraction) < 0.0005) return "0.0%";
  return fmt::format("{:+.{}f}%", fraction * 100, std::abs(fraction) >= 10 ? 0 : 1);
}

std::string format_interval(double low, double high) {
  return fmt::format("[{}, {}]", format_change(low), format_change(high));
}

std::string format_percentage(double fraction) {
  return fmt::format("{:.6g}%", fraction * 100);
}

}  // namespace perfgate
