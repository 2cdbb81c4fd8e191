#include "app/saved_report.hpp"

#include <fmt/format.h>

#include "model/json/report.hpp"

namespace perfgate::app {

Answer run(const SavedReportRequest& request, Session& session) {
  return attempt(from_json(read_file(request.file), request.file), [&](const Report& report) {
    for (const auto& [format, path] : session.destinations) {
      if (!report.explanation || !format->needs_verdicts) continue;
      throw Error(
          fmt::format("this report is an explanation, and has no verdicts for {}", format->help),
          fmt::format("leave out --{}", format->name));
    }
  });
}

}  // namespace perfgate::app
