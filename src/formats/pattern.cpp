#include "formats/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/series.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t window_bytes = mebibyte;
constexpr std::size_t most_figures = 100'000;

constexpr std::size_t reach = 32;  // Bytes after a number that may belong to it.

// A bare k, M, G or T, as `du -h` and wrk print them.
std::optional<double> multiple_in(const std::string& word, const Quantity& expected) {
  const std::size_t power = word == "k" ? 0 : std::string_view("KMGT").find(word);
  if (word.size() != 1 || power == std::string_view::npos) return std::nullopt;
  const bool is_binary = expected.unit.starts_with('B') && std::fmod(expected.value, 1000) != 0;
  return std::pow(is_binary ? 1024 : 1000, power + 1);
}

// Of a time in parts, such as 1h2m3.5s, that starts with `number`.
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

// `number` in the `expected` unit, going by the unit that `after` starts with, if it does.
Figure read_printed_unit(double number, std::string_view after, const Quantity& expected) {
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
    return takes_it ? Figure{number * *multiple / expected.value}
                    : Figure{.value = number, .unread = word};
  }
  const Quantity printed = parse_unit(word);
  // In "mean 12 min 10 max 14", the word is the next figure's label.
  const bool is_a_label =
      printed.unit == "s" && printed.value > 1 && !gap.empty() && !next_figure.empty();
  if (dimension_of(printed.unit) == Dimension::other || is_a_label) return {number};
  return printed.unit == expected.unit ? Figure{number * printed.value / expected.value}
                                       : Figure{.value = number, .unread = word};
}

// Whether the number goes on past an edge of the match, as when "([0-9.]+)" meets "1,234". Where
// the pattern itself spells out what is next to the group, the user has said where it ends.
bool cuts_a_number(std::string_view before, std::string_view after) {
  static const ByteRegex runs_in(R"((?:[0-9][,.']?|[0-9][eE][-+]?|(?:^|[\s:=(])-)$)");
  static const ByteRegex runs_on(R"(^(?:[,.']?[0-9]|[eE][-+]?[0-9]))");
  constexpr std::size_t edge = 4;
  return RE2::PartialMatch(std::string(before.substr(std::max(before.size(), edge) - edge)),
                           runs_in) ||
         RE2::PartialMatch(std::string(after.substr(0, edge)), runs_on);
}

// In 1,234 the comma may be a decimal mark, which a rate is taken not to have.
std::string without_separators(std::string_view digits, const Quantity& unit) {
  static const RE2 grouped(R"([-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  std::string text(digits);
  const auto marks = std::ranges::count(text, ',') + std::ranges::count(text, '.');
  if (RE2::FullMatch(text, grouped) && (marks > 1 || dimension_of(unit.unit) == Dimension::rate))
    std::erase(text, ',');
  return text;
}

std::string_view line_around(std::string_view text, std::size_t at) {
  const auto newline = text.rfind('\n', at);
  return first_line(text.substr(newline == std::string_view::npos ? 0 : newline + 1));
}

std::shared_ptr<const RE2> compile(const std::string& expression) {
  if (const RE2 alone(expression, RE2::Quiet); !alone.ok()) {
    throw Error("the pattern is not a valid regular expression: " + printable_line(alone.error()),
                "use RE2 syntax, in single quotes so that TOML keeps the backslashes");
  }
  return std::make_shared<const RE2>("(?m)" + expression, RE2::Quiet);
}

}  // namespace

Pattern Pattern::sign(const std::string& expression) {
  Pattern pattern;
  pattern.text_ = expression;
  pattern.compiled_ = compile(expression);
  return pattern;
}

Pattern::Pattern(const std::string& expression, Quantity unit)
    : text_(expression), unit_(std::move(unit)), compiled_(compile(expression)) {
  std::map<std::string, int> named = compiled_->NamedCapturingGroups();
  if (named.contains("value")) {
    value_group_ = static_cast<std::size_t>(named["value"]);
    name_group_ = static_cast<std::size_t>(named["name"]);
    unit_group_ = static_cast<std::size_t>(named["unit"]);
  } else if (compiled_->NumberOfCapturingGroups() != 1) {
    throw Error(fmt::format("the pattern has {} capturing groups, and needs exactly one",
                            compiled_->NumberOfCapturingGroups()),
                "put the number in parentheses, as in 'took ([0-9.]+)', and write other groups "
                "as (?:...); or name it, as (?P<value>...)");
  }
}

Figure Pattern::in_own_unit(double number, std::string_view printed, std::string_view after) const {
  const Quantity own = unit_.value_or(Quantity());
  if (printed.empty()) return read_printed_unit(number, after, own);
  Quantity unit = parse_unit(printed);
  // The group may have caught only the start of a time such as 1m59s.
  if (const auto seconds = seconds_in_parts(number, after)) {
    number = *seconds;
    unit = {1, "s"};
  }
  if (takes_printed_unit()) return {.value = number * unit.value, .unit = unit};
  if (unit.unit == own.unit) return {number * unit.value / own.value};
  throw Error(fmt::format("a figure is in {}, which cannot be turned into {}", quote(printed),
                          quote(own.unit)),
              "have the pattern match one kind of unit, or leave out the metric's 'unit'");
}

void Pattern::find(const std::string& output, std::vector<Figure>& figures) const {
  if (!unit_) {
    if (figures.empty() && RE2::PartialMatch(output, *compiled_)) figures.emplace_back();
    return;
  }
  const std::string_view text = output;
  const int count = compiled_->NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(count));
  const auto group = [&](std::size_t number) {
    return number == 0 ? "" : std::string_view(groups[number].data(), groups[number].size());
  };
  for (std::size_t from = 0;
       from <= text.size() &&
       compiled_->Match(output, from, text.size(), RE2::UNANCHORED, groups.data(), count);) {
    const auto start = static_cast<std::size_t>(groups[0].data() - text.data());
    const std::size_t end = start + groups[0].size();
    from = std::max(end, start + 1);
    const std::string_view captured = group(value_group_);
    if (captured.empty()) continue;

    const bool open_before = captured.data() == groups[0].data();
    const bool open_after = captured.data() + captured.size() == text.data() + end;
    std::string_view digits = trim(captured);
    if (digits.ends_with('.')) digits.remove_suffix(1);  // The sentence's full stop.
    const auto figure = parse_number(without_separators(digits, *unit_));
    if (!figure || std::abs(*figure) > largest_value ||
        cuts_a_number(open_before ? text.substr(0, start) : "",
                      open_after && digits.size() == captured.size() ? text.substr(end) : "")) {
      throw Error(
          fmt::format("the pattern captured {}, which is {}, in {}", quote(captured),
                      figure ? "only part of the number" : "not a plain number",
                      quote(line_around(text, start))),
          "capture the whole number, and have the program print it as 1234.5, 1,234.5 or 1.2e3");
    }
    if (figures.size() == most_figures) {
      throw Error(fmt::format("the pattern matched over {} times in one run", most_figures),
                  "make it match only the lines that hold the result");
    }
    const auto after = static_cast<std::size_t>(digits.data() - text.data()) + digits.size();
    figures.push_back(in_own_unit(*figure, trim(group(unit_group_)), text.substr(after)));
    figures.back().name = clean_line(trim(group(name_group_)));
  }
}

void PatternScanner::feed(std::string_view chunk) {
  if (error_) return;
  pending_ += chunk;
  if (pending_.size() < window_bytes) return;
  // Keep the unfinished line for the next window. Of an endless one, keep the end.
  constexpr std::size_t longest_kept = window_bytes / 16;
  const std::size_t line_start = pending_.rfind('\n') + 1;
  scan(std::max(line_start, pending_.size() - longest_kept));
}

std::vector<Figure> PatternScanner::finish() {
  if (!error_) scan(pending_.size());
  if (error_) throw Error(*error_);
  return std::move(figures_);
}

void PatternScanner::scan(std::size_t length) {
  std::string text = without_colour(std::string_view(pending_).substr(0, length));
  pending_.erase(0, length);
  static const ByteRegex carriage_return("\r\n?");
  if (text.find('\r') != std::string::npos) RE2::GlobalReplace(&text, carriage_return, "\n");
  try {
    pattern_.find(text, figures_);
  } catch (const Error& error) {
    error_ = error;
  }
}

}  // namespace perfgate::formats
