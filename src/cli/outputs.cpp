#include "cli/outputs.hpp"

#include <algorithm>

#include "config/load_plan.hpp"
#include "report/terminal.hpp"
#include "report/text/errors.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::cli {
namespace {

// False if any could not be written.
bool write_files(Report& report, const Options& options) {
  bool written = true;
  for (const auto& [format, path] : options.destinations) {
    if (path == report::standard_output) continue;
    try {
      publish_file(path, format->render(report, options.markdown_bytes));
    } catch (const Error& error) {
      if (!report.problem) report.fail_with(error.problem());
      written = false;
    }
  }
  return written;
}

}  // namespace

std::vector<fs::path> report_files(const report::Destinations& destinations) {
  std::vector<fs::path> files;
  for (const auto& [format, path] : destinations) {
    if (path != report::standard_output) files.emplace_back(path);
  }
  return files;
}

std::optional<Problem> drop_harmful_destinations(Options& options) {
  std::vector<fs::path> inputs = options.inputs;
  std::error_code no_folder;
  if (const auto config = config::find_config(fs::current_path(no_folder)))
    inputs.push_back(*config);

  std::optional<Problem> problem;
  std::erase_if(options.destinations, [&](const auto& destination) {
    const std::string& path = destination.second;
    const bool harmful =
        std::ranges::any_of(inputs, [&](const fs::path& input) { return same_file(input, path); });
    if (harmful) {
      problem = {quote(path) + " is also an input or another report, and would be overwritten",
                 "give each report a file of its own"};
    }
    inputs.emplace_back(path);
    return harmful;
  });
  return problem;
}

void publish(Report& report, const Options& options, Console& console) {
  if (!write_files(report, options)) write_files(report, options);

  const std::string errors = report::error_details(report);
  console.err.print(errors);
  const auto printed = std::ranges::find_if(options.destinations, [](const auto& each) {
    return each.second == report::standard_output;
  });
  const bool prints_report = printed != options.destinations.end();
  // A run that failed before it had results has said all there is to say.
  if (!report.problem || !report.results.empty()) {
    Screen& table = prints_report ? console.err : console.out;
    table.print((errors.empty() ? "" : "\n") +
                report::to_terminal(report, table.takes_colour(), options.verbose));
  }
  if (!prints_report) return;
  const report::Format& format = *printed->first;
  if (!console.out.print(format.render(report, options.markdown_bytes), format.syntax)) {
    console.err.print("error: cannot write the report to standard output: " + system_error_text() +
                      "\nfix: write it to a file\n");
    report.verdict = std::max(report.verdict, Outcome::error);
  }
}

}  // namespace perfgate::cli
