#include "app/saved_report.hpp"

#include <fmt/format.h>

#include "app/pair/acceptances.hpp"
#include "model/json/report.hpp"
#include "policy/verdict/merge.hpp"
#include "util/lists.hpp"

namespace perfgate::app {

Answer run(const SavedReportRequest& request, Session& session) {
  auto saved = transformed(request.files, [](const std::string& file) {
    return policy::SavedReport{file, from_json(read_file(file), file)};
  });
  const auto accepted = accepted_by(request.accepting);
  if (saved.size() > 1 || saved.front().report.is_a_part() || !accepted.empty())
    return policy::merge_reports(std::move(saved), accepted);

  return attempt(std::move(saved.front().report), [&](const Report& report) {
    for (const auto& [format, path] : session.destinations) {
      if (!report.explanation || !format->needs_verdicts) continue;
      throw Error(
          fmt::format("this report is an explanation, and has no verdicts for {}", format->help),
          fmt::format("leave out --{}", format->name));
    }
  });
}

}  // namespace perfgate::app
