#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "util/error.hpp"
#include "util/files.hpp"

namespace perfgate::formats {

// A text of any length, a line at a time, without line ends, colour codes or byte-order mark.
class Lines {
 public:
  Lines(std::istream& source, std::string name) : source_(source), name_(std::move(name)) {}
  // Throws Error if it cannot be opened.
  explicit Lines(const fs::path& file);

  // False at the end. Throws Error for what is not text, or a line past the limit.
  bool next();
  // Has next() stay on this line once.
  void put_back() { put_back_ = true; }

  // Valid until the next line.
  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_unterminated() const { return unterminated_; }

  [[nodiscard]] Error error(const std::string& cause, const std::string& fix = "") const;
  [[noreturn]] void fail(const std::string& cause, const std::string& fix = "") const;
  // Fails unless `text` is a number of a sane size.
  [[nodiscard]] double number(std::string_view text) const;

 private:
  bool read_more();

  std::ifstream file_;
  std::istream& source_;
  std::string name_;
  std::string buffer_;
  std::size_t start_ = 0;  // Of what in the buffer is not yet given out.
  std::string without_colour_;
  std::string_view line_;
  std::size_t number_ = 0;
  bool after_return_ = false;
  bool put_back_ = false;
  bool unterminated_ = false;
};

}  // namespace perfgate::formats
