#include "formats/printed_unit.hpp"

#include <re2/re2.h>

#include <cmath>
#include <optional>

#include "util/text.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t reach = 32;  // Bytes after a number that may belong to it.

// A bare k, M, G or T, as `du -h` and wrk print them.
std::optional<double> multiple_in(const std::string& word, const Quantity& expected) {
  const std::size_t power = word == "k" ? 0 : std::string_view("KMGT").find(word);
  if (word.size() != 1 || power == std::string_view::npos) return std::nullopt;
  const bool is_binary = expected.unit.starts_with('B') && std::fmod(expected.value, 1000) != 0;
  return std::pow(is_binary ? 1024 : 1000, power + 1);
}

}  // namespace

std::optional<double> seconds_in_parts(double number, std::string_view after) {
  const std::string text(after.substr(0, reach));
  static const RE2 hours(R"(^h ?(\d+)m(?: ?([0-9.]+)s)?\b)");
  static const RE2 minutes(R"(^m(?:in)? ?([0-9.]+) ?s\b)");
  double whole_minutes = 0;
  std::string seconds;
  if (RE2::PartialMatch(text, hours, &whole_minutes, &seconds))
    return 3600 * number + 60 * whole_minutes + parse_number(seconds).value_or(0);
  if (RE2::PartialMatch(text, minutes, &seconds))
    return 60 * number + parse_number(seconds).value_or(0);
  return std::nullopt;
}

Converted read_printed_unit(double number, std::string_view after, const Quantity& expected) {
  const std::string text(after.substr(0, reach));
  const Dimension wanted = dimension_of(expected.unit);
  if (const auto seconds =
          wanted == Dimension::time ? seconds_in_parts(number, text) : std::nullopt)
    return {*seconds / expected.value};

  static const RE2 form(R"(^([ \t]*)[\[(]?(\pL+(?:/\pL+)?)(?:(:? +[0-9])|[^\pL\pN_/=]|$))");
  std::string gap;
  std::string word;
  std::string next_figure;
  if (!RE2::PartialMatch(text, form, &gap, &word, &next_figure)) return {number};
  if (const auto multiple = gap.empty() ? multiple_in(word, expected) : std::nullopt) {
    const bool takes_it =
        wanted == Dimension::size || wanted == Dimension::rate || expected.unit == "count";
    return takes_it ? Converted{number * *multiple / expected.value} : Converted{number, word};
  }
  const Quantity printed = parse_unit(word);
  // In "mean 12 min 10 max 14", the word is the next figure's label.
  const bool is_a_label =
      printed.unit == "s" && printed.value > 1 && !gap.empty() && !next_figure.empty();
  if (dimension_of(printed.unit) == Dimension::other || is_a_label) return {number};
  return printed.unit == expected.unit ? Converted{number * printed.value / expected.value}
                                       : Converted{number, word};
}

}  // namespace perfgate::formats
