#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/lists.hpp"

namespace perfgate {

bool contains(std::string_view text, const auto& part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string_view first_line(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::vector<std::string> split_and_trim(std::string_view text, char separator);
// What stands between spaces and tabs.
std::vector<std::string_view> words_of(std::string_view line);
// From 1, of the line that `offset` is in. The end of the text is in its last line.
std::size_t line_number(std::string_view text, std::size_t offset);
std::string_view without_byte_order_mark(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
// Such as "'a', 'b' and 2 more".
std::string first_few(std::vector<std::string> items, std::size_t most = 3,
                      std::string_view separator = ", ");
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// "1 run", "2 runs".
std::string count_of(std::size_t count, std::string_view noun);

// As 2026-01-02T03:04:05Z.
std::string utc_time(std::int64_t seconds_since_1970);

// A finite decimal number that fills the whole text, whatever the locale.
std::optional<double> parse_number(std::string_view text);

// With no control characters.
bool is_plain_ascii(std::string_view text);

std::string without_colour(std::string_view text);

// Valid UTF-8 with no colour codes and no control characters but newline and tab: safe in a
// terminal, in JSON and in XML.
std::string clean_text(std::string_view text);
// Clean text with a space for each newline and tab.
std::string clean_line(std::string_view text);

// Clean text with its secrets masked. All that is shown or reported goes through one of these.
std::string printable(std::string_view text);
std::string printable_line(std::string_view text);

// Writes each control character but newline and tab as \x01, so that texts which differ still do.
std::string with_controls_escaped(std::string_view text);

// With entities for &, < and >.
std::string with_markup_escaped(const std::string& text);

// Its first `longest` bytes, and "..." if there are more. Its secrets are masked.
std::string shortened(std::string_view text, std::size_t longest);

// In single quotes for a message, cut short if it is long.
std::string quote(std::string_view text);
std::string quote(const std::same_as<std::filesystem::path> auto& path) {
  return quote(path.native());
}
std::vector<std::string> quote_each(const auto& texts) {
  return transformed(texts, [](const std::string& text) { return quote(text); });
}

// In double quotes, with a backslash before each of those and each backslash. TOML, sbatch and
// Node.js read it so.
std::string in_double_quotes(const std::string& text);

// The fix for a word that is not among `valid`: the nearest if one is close, else all of them.
std::string suggest(std::string_view word, const std::vector<std::string>& valid);

// Appends `text` unless the list has it.
void add_once(std::vector<std::string>& list, std::string text);

}  // namespace perfgate
