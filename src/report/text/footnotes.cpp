#include "report/text/footnotes.hpp"

#include <fmt/format.h>

#include "report/text/wording.hpp"
#include "util/text.hpp"

namespace perfgate::report {

Footnotes::Footnotes(const Report& report)
    : printed_elsewhere_(report.remarks.notices.begin(), report.remarks.notices.end()) {
  for (const Warning& warning : report.remarks.warnings) printed_elsewhere_.insert(warning.text);
}

std::string Footnotes::marks_for(const Result& result) {
  std::vector<std::string> notes = result.notes;
  if (result.fault) notes.insert(notes.begin(), finding(result));
  std::vector<std::string> marks;
  for (const std::string& note : notes) {
    if (printed_elsewhere_.contains(note)) continue;
    const auto [place, is_new] = numbers_.try_emplace(note, numbers_.size() + 1);
    if (is_new) lines_.push_back(fmt::format("({}) {}", place->second, printable_line(note)));
    marks.push_back(std::to_string(place->second));
  }
  return marks.empty() ? "" : " (" + join(marks, ", ") + ")";
}

}  // namespace perfgate::report
