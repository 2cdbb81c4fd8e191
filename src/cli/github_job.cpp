#include "cli/github_job.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "report/markdown/markdown.hpp"
#include "report/workflow_commands.hpp"
#include "util/files.hpp"
#include "util/shell/command.hpp"
#include "util/text.hpp"

namespace perfgate::cli {
namespace {

// Above this, GitHub drops a step's whole summary.
constexpr std::size_t max_summary_bytes = mebibyte;

void add_to_file(const std::string& path, const std::string& text, Screen& log) {
  if (path.empty()) return;
  const Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644));
  if (file && write_all(file.get(), text)) return;
  log.print(fmt::format("warning: cannot write {}: {}\n", quote(path), system_error_text()));
}

void add_summary(const Report& report, Screen& log) {
  const std::string path = variable("GITHUB_STEP_SUMMARY");
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  const std::size_t used = missing ? 0 : size;
  if (used + report::least_markdown_bytes >= max_summary_bytes) return;
  add_to_file(path, "\n" + report::to_markdown(report, max_summary_bytes - used - 1), log);
}

std::string outputs_of(const Report& report, const report::Destinations& destinations) {
  const auto regressions = std::ranges::count_if(report.results, [](const Result& result) {
    return result.verdict == Verdict::regressed && result.outcome == Outcome::fail;
  });
  std::string text =
      fmt::format("verdict={}\nregressions={}\n", name_of(report.verdict), regressions);
  for (const auto& [format, path] : destinations) {
    if (path == report::standard_output) continue;
    text += fmt::format("{}={}\n", format->name, printable_line(fs::absolute(path).string()));
  }
  return text;
}

}  // namespace

void tell_github_job(const Report& report, const report::Destinations& destinations, Screen& log) {
  log.print_as_it_is(report::to_annotations(report));
  add_summary(report, log);
  add_to_file(variable("GITHUB_OUTPUT"), outputs_of(report, destinations), log);
}

}  // namespace perfgate::cli
