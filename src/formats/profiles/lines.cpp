#include "formats/profiles/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/series.hpp"
#include "util/text.hpp"

namespace perfgate::formats {

Lines::Lines(const fs::path& file) : file_(file, std::ios::binary), source_(file_), name_(file) {
  if (file_) return;
  throw Error(fmt::format("cannot read {}: {}", quote(name_), system_error_text()),
              "check the path, and its permissions");
}

bool Lines::read_more() {
  constexpr std::size_t chunk = mebibyte / 16;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk);
  source_.read(&buffer_[kept], chunk);
  if (source_.bad()) fail("it cannot be read: " + system_error_text(), "check the file");
  buffer_.resize(kept + static_cast<std::size_t>(source_.gcount()));
  return buffer_.size() > kept;
}

bool Lines::next() {
  constexpr std::size_t longest_line = 16 * mebibyte;
  if (std::exchange(put_back_, false)) return true;
  const auto has_more = [&] { return start_ < buffer_.size() || read_more(); };
  if (after_return_) {
    while (has_more() && buffer_[start_] == '\r') ++start_;
    if (has_more() && buffer_[start_] == '\n') ++start_;
  }
  if (!has_more()) return false;

  ++number_;
  std::size_t length = 0;
  do {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    const auto* const end = std::find_if(rest.begin() + length, rest.end(), [this](char letter) {
      return letter == '\n' || letter == '\r' || (letter == '\0' && number_ == 1);
    });
    length = static_cast<std::size_t>(end - rest.begin());
    if (length > longest_line) fail("the line is longer than the limit of 16 MiB");
    unterminated_ = end == rest.end();
  } while (unterminated_ && read_more());

  line_ = std::string_view(buffer_).substr(start_, length);
  if (!unterminated_ && buffer_[start_ + length] == '\0') {
    fail("this is not UTF-8 text (it may be UTF-16, compressed, or binary)",
         line_.starts_with("PERFILE") ? "fold it first: perf script | stackcollapse-perf.pl"
                                      : "unpack it, or save it as UTF-8");
  }
  after_return_ = !unterminated_ && buffer_[start_ + length] == '\r';
  start_ += length + (unterminated_ ? 0 : 1);
  if (number_ == 1) line_ = without_byte_order_mark(line_);
  if (line_.find('\x1b') != std::string_view::npos) line_ = without_colour_ = without_colour(line_);
  return true;
}

Error Lines::error(const std::string& cause, const std::string& fix) const {
  return {fmt::format("{}:{}: {}", name_, std::max<std::size_t>(number_, 1), cause),
          fix.empty() ? "give the whole profile, as it was written" : fix};
}

void Lines::fail(const std::string& cause, const std::string& fix) const {
  throw error(cause, fix);
}

double Lines::number(std::string_view text) const {
  // Far enough below largest_value that no sum of a file's numbers passes it.
  constexpr double largest = largest_value / 1e20;
  const auto value = parse_number(text);
  if (!value || std::abs(*value) > largest) fail(quote(text) + " should be a number");
  return *value;
}

}  // namespace perfgate::formats
