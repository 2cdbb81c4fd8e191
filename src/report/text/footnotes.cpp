#include "report/text/footnotes.hpp"

#include <fmt/format.h>

#include "report/text/errors.hpp"
#include "report/text/wording.hpp"
#include "util/text.hpp"

namespace perfgate::report {

Footnotes::Footnotes(const Report& report, bool shows_asides)
    : printed_elsewhere_(report.remarks.notices.begin(), report.remarks.notices.end()) {
  for (const Warning& warning : report.remarks.warnings) printed_elsewhere_.insert(warning.text);
  if (!shows_asides)
    printed_elsewhere_.insert(report.remarks.asides.begin(), report.remarks.asides.end());
  for (const SharedFault& fault : faults_of(report)) {
    if (!fault.others.empty())
      shared_faults_.insert(without_its_name(finding(*fault.first), *fault.first));
  }
}

std::string Footnotes::marks_for(const Result& result) {
  std::vector<std::string> notes = result.notes;
  if (result.fault) {
    const std::string shared = without_its_name(finding(result), result);
    notes.insert(notes.begin(), shared_faults_.contains(shared) ? shared : finding(result));
  }
  std::vector<std::string> marks;
  for (const std::string& note : notes) {
    if (printed_elsewhere_.contains(note)) continue;
    const auto [place, is_new] = numbers_.try_emplace(note, numbers_.size() + 1);
    if (is_new) lines_.push_back(fmt::format("({}) {}", place->second, printable_line(note)));
    marks.push_back(std::to_string(place->second));
  }
  return marks.empty() ? "" : " (" + join(marks, ", ") + ")";
}

std::vector<std::string> notices_to_act_on(const Report& report) {
  const std::set<std::string> asides(report.remarks.asides.begin(), report.remarks.asides.end());
  std::vector<std::string> notices = report.remarks.notices;
  std::erase_if(notices, [&](const std::string& notice) { return asides.contains(notice); });
  return notices;
}

}  // namespace perfgate::report
