#include "formats/results/tables/decimal_mark.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/expression.hpp"

namespace perfgate::formats {
namespace {

bool may_be_either(std::string_view number) {
  static const Expression form(R"([-+]?[1-9]\d{0,2}[.,]\d{3})");
  return form.matches(number);
}

char other_mark(char mark) {
  return mark == ',' ? '.' : ',';
}

}  // namespace

void DecimalMark::learn_from(std::string_view number) {
  static const Expression numeric(R"([-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?)");
  const std::size_t last = number.find_last_of(".,");
  if (shown_ != 0 || last == std::string_view::npos || !numeric.matches(number) ||
      may_be_either(number))
    return;
  shown_ = std::ranges::count(number, number[last]) > 1 ? other_mark(number[last]) : number[last];
}

Notation DecimalMark::notation_of(std::string_view number) const {
  if (shown_ != 0) return {shown_};
  return may_be_either(number) ? Notation{number[number.size() - 4], true} : Notation{0};
}

void DecimalMark::note_in(Reading* reading, std::string_view number) const {
  const Notation notation = notation_of(number);
  if (reading != nullptr && std::ranges::count(reading->notations, notation) == 0)
    reading->notations.push_back(notation);
}

double DecimalMark::read(std::string_view number, const Metric& metric,
                         const Collector& out) const {
  static const Expression grouped(R"([-+]?[1-9]\d{0,2}((\.\d{3})+(,\d+)?|(,\d{3})+(\.\d+)?))");
  std::string text(number);
  const char mark = notation_of(number).decimal_mark;
  if (mark == 0) return out.figure(text, metric);
  if (const std::size_t group = text.find(other_mark(mark)); group != std::string::npos) {
    if (!grouped.matches(text) || text.find(mark) < group) {
      out.fail(fmt::format("{} does not fit the file's other values, whose decimal mark is '{}'",
                           quote(number), mark),
               "write every number as 1234.5, with no thousands separator");
    }
    std::erase(text, other_mark(mark));
  }
  std::ranges::replace(text, ',', '.');
  return out.figure(text, metric);
}

}  // namespace perfgate::formats
