#pragma once

#include <string_view>

#include "formats/collector.hpp"

namespace perfgate::formats {

// Spreadsheets that separate with semicolons may write a decimal comma, and group with points. A
// file's numbers show which it does, unless they all look like 9.900.
class DecimalMark {
 public:
  // For each of the file's numbers, before any is read.
  void learn_from(std::string_view number);

  // As Collector::figure.
  [[nodiscard]] double read(std::string_view number, const Metric& metric,
                            const Collector& out) const;
  // Says in `reading`, if there is one, how `number` was taken.
  void note_in(Reading* reading, std::string_view number) const;

 private:
  [[nodiscard]] Notation notation_of(std::string_view number) const;

  char shown_ = 0;  // By the first number that can be read in only one way.
};

}  // namespace perfgate::formats
