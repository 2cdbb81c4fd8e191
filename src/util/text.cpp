#include "util/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>
#include <ctime>
#include <numeric>

#include "util/lists.hpp"
#include "util/regex.hpp"
#include "util/secrets.hpp"

namespace perfgate {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find('\n'));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0;;) {
    const auto end = text.find(separator, start);
    parts.emplace_back(text.substr(start, end - start));
    if (end == std::string_view::npos) return parts;
    start = end + 1;
  }
}

std::vector<std::string> split_and_trim(std::string_view text, char separator) {
  return transformed(split(text, separator),
                     [](const std::string& part) { return std::string(trim(part)); });
}

std::vector<std::string_view> words_of(std::string_view line) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  constexpr std::size_t usual_count = 8;
  std::vector<std::string_view> words;
  words.reserve(usual_count);
  for (const auto* end = line.begin();;) {
    const auto* const start = std::find_if_not(end, line.end(), is_blank);
    if (start == line.end()) return words;
    end = std::find_if(start, line.end(), is_blank);
    words.emplace_back(start, end);
  }
}

std::size_t line_number(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, std::min(offset, text.size() - 1));
  return 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string first_few(std::vector<std::string> items, std::size_t most,
                      std::string_view separator) {
  const std::size_t count = items.size();
  items.resize(std::min(count, most));
  return join(items, separator) + (count > most ? fmt::format(" and {} more", count - most) : "");
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  boost::replace_all(text, from, to);
  return text;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string utc_time(std::int64_t seconds_since_1970) {
  const std::time_t time = seconds_since_1970;
  std::tm parts{};
  std::array<char, 32> text{};
  if (gmtime_r(&time, &parts) != nullptr)
    std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts);
  return text.data();
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc{} || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

std::string without_colour(std::string_view text) {
  // In order: a hidden note of Jenkins, a control sequence, a title, link or time stamp, a choice
  // of character set, and a saved cursor or keypad. Some terminals' reset ends in a shift.
  static const ByteRegex escape_sequence(
      R"(\x1b(\[8mha:[^\x1b\n]*|\[[0-9;:?]*[A-Za-z]\x0f?|[\]_][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-9A-Z]|[78=>]))");
  std::string plain(text);
  if (text.find('\x1b') != std::string_view::npos) RE2::GlobalReplace(&plain, escape_sequence, "");
  return plain;
}

std::string clean_text(std::string_view text) {
  static const RE2 control(R"([\x00-\x08\x0b-\x1f\x7f-\x9f\x{fffe}\x{ffff}])");
  if (is_plain_ascii(text)) return std::string(text);
  std::string clean = boost::locale::conv::utf_to_utf<char>(without_colour(text));
  RE2::GlobalReplace(&clean, control, "");
  return clean;
}

std::string with_controls_escaped(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_wide =
        text[at] == '\xc2' && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80;
    const auto code = static_cast<unsigned char>(text[is_wide ? ++at : at]);
    const bool is_control = is_wide || code == 0x7f || (code < ' ' && code != '\t' && code != '\n');
    escaped += is_control ? fmt::format("\\x{:02x}", code) : std::string(1, text[at]);
  }
  return escaped;
}

std::string with_markup_escaped(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string clean_line(std::string_view text) {
  std::string line = clean_text(text);
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::replace(line.begin(), line.end(), '\t', ' ');
  return line;
}

std::string printable(std::string_view text) {
  return masked(clean_text(text));
}

std::string printable_line(std::string_view text) {
  return masked(clean_line(text));
}

std::string shortened(std::string_view text, std::size_t longest) {
  // Masked first, or the cut could leave the start of a secret.
  const std::string shown = masked(std::string(text));
  return shown.size() > longest ? shown.substr(0, longest) + "..." : shown;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  return fmt::format("'{}'", printable_line(shortened(text, longest)));
}

std::string in_double_quotes(const std::string& text) {
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string suggest(std::string_view word, const std::vector<std::string>& valid) {
  const std::string typed = lower_case(word);
  const std::string* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(2, typed.size() / 3) + 1;
  for (const auto& candidate : valid) {
    const auto distance = edit_distance(typed, lower_case(candidate));
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return fmt::format("did you mean {}?", quote(*nearest));

  constexpr std::size_t most_listed = 25;
  auto listed = valid;
  if (listed.size() > most_listed) {
    listed.resize(most_listed);
    listed.emplace_back("...");
  }
  return "use one of: " + printable_line(join(listed, ", "));
}

void add_once(std::vector<std::string>& list, std::string text) {
  if (!contains(list, text)) list.push_back(std::move(text));
}

}  // namespace perfgate
