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

struct Figure {
  double value = 0;
  std::string name;    // From the group `name`.
  Quantity unit;       // That of the group `unit`, if the pattern was given no unit itself.
  std::string unread;  // What follows the number, if it looks like a unit and could not be used.
};

// A user's regular expression, whose one group captures a number; or the group `value` does, beside
// `name` and `unit`. ^ and $ match at each line.
class Pattern {
 public:
  // Throws Error if it does not compile, or has no group for the number. Figures are given in
  // `unit`, even those that are printed with another multiple of it.
  explicit Pattern(const std::string& expression, Quantity unit = {});

  // One that needs no group, and gives one figure if it matches at all.
  static Pattern sign(const std::string& expression);

  [[nodiscard]] const std::string& text() const { return text_; }
  // Whether its figures' names or units become known only as they are found.
  [[nodiscard]] bool is_open() const { return name_group_ > 0 || takes_printed_unit(); }

  // Appends each figure in `output`. Throws Error for a capture that is not a whole number.
  void find(const std::string& output, std::vector<Figure>& figures) const;

 private:
  Pattern() = default;

  [[nodiscard]] bool takes_printed_unit() const {
    return unit_group_ > 0 && unit_ && unit_->unit == "count";
  }
  // `printed` is the group `unit`, and `after` what follows the number.
  [[nodiscard]] Figure in_own_unit(double number, std::string_view printed,
                                   std::string_view after) const;

  std::string text_;
  std::optional<Quantity> unit_;  // Empty for a sign.
  std::shared_ptr<const re2::RE2> compiled_;
  std::size_t value_group_ = 1;
  std::size_t name_group_ = 0;  // 0 for none, as in the next.
  std::size_t unit_group_ = 0;
};

// Finds a pattern's figures in a stream of any length, in bounded memory. A match may span lines
// only in the first MiB.
class PatternScanner {
 public:
  explicit PatternScanner(Pattern pattern) : pattern_(std::move(pattern)) {}

  void feed(std::string_view chunk);
  // All the figures. Throws the first Error that Pattern::find met.
  std::vector<Figure> finish();

 private:
  void scan(std::size_t length);

  Pattern pattern_;
  std::string pending_;
  std::vector<Figure> figures_;
  std::optional<Error> error_;
};

}  // namespace perfgate::formats
