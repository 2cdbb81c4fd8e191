#include "cli/values.hpp"

#include <charconv>

#include "report/markdown/markdown.hpp"
#include "util/units.hpp"

namespace perfgate::cli {

std::optional<std::uint64_t> parse_count(const std::string& text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc{} && *end == '\0' ? std::optional(count) : std::nullopt;
}

std::optional<std::uint64_t> parse_positive(const std::string& text) {
  const auto count = parse_count(text);
  return count > 0U ? count : std::nullopt;
}

std::optional<double> parse_steps(const std::string& text) {
  return parse_positive(text);
}

std::optional<std::uint64_t> parse_bytes(const std::string& text) {
  const auto size = parse_quantity(text);
  if (!size || size->unit != "B" || size->value < 0 || size->value > 1e18) return std::nullopt;
  return static_cast<std::uint64_t>(size->value);
}

std::optional<std::uint64_t> parse_markdown_limit(const std::string& text) {
  const auto bytes = parse_bytes(text);
  return bytes >= report::least_markdown_bytes ? bytes : std::nullopt;
}

}  // namespace perfgate::cli
