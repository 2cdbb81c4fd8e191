#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/error.hpp"
#include "util/units.hpp"

namespace re2 {
class RE2;
}

namespace perfgate::formats {

// A user's regular expression, whose one group captures a number. ^ and $ match at each line.
class Pattern {
 public:
  // Throws Error if it does not compile, or has not exactly one group. Figures are given in `unit`,
  // even those that are printed with another multiple of it.
  explicit Pattern(const std::string& expression, Quantity unit = {});

  // One that needs no group, and gives the single figure 1 if it matches at all.
  static Pattern sign(const std::string& expression);

  [[nodiscard]] const std::string& text() const { return text_; }

  // Appends each figure in `output`. Throws Error for a capture that is not a whole number.
  void find(const std::string& output, std::vector<double>& figures) const;

 private:
  Pattern() = default;

  std::string text_;
  std::optional<Quantity> unit_;  // Empty for a sign.
  std::shared_ptr<const re2::RE2> compiled_;
};

// Finds a pattern's figures in a stream of any length, in bounded memory. A match may span lines
// only in the first MiB.
class PatternScanner {
 public:
  explicit PatternScanner(Pattern pattern) : pattern_(std::move(pattern)) {}

  void feed(std::string_view chunk);
  // All the figures. Throws the first Error that Pattern::find met.
  std::vector<double> finish();

 private:
  void scan(std::size_t length);

  Pattern pattern_;
  std::string pending_;
  std::vector<double> figures_;
  std::optional<Error> error_;
};

}  // namespace perfgate::formats
