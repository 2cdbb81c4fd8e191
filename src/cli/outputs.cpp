#include "cli/outputs.hpp"

#include <unistd.h>

#include <algorithm>

#include "cli/console.hpp"
#include "config/load_plan.hpp"
#include "model/json/report.hpp"
#include "report/html/html.hpp"
#include "report/junit.hpp"
#include "report/markdown/markdown.hpp"
#include "report/terminal.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::cli {
namespace {

bool same_file(const fs::path& one, const fs::path& two) {
  if (one.empty() || two.empty()) return false;
  std::error_code error;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return resolved(one) == resolved(two) && !error && !fs::is_other(one, error);
}

std::string render(Output output, const Report& report, const Options& options) {
  switch (output) {
    case Output::json: return to_json(report);
    case Output::junit: return report::to_junit(report);
    case Output::html: return report::to_html(report);
    default: return report::to_markdown(report, options.markdown_bytes);
  }
}

report::Syntax syntax_of(Output output) {
  if (output == Output::json) return report::Syntax::json;
  return output == Output::markdown ? report::Syntax::plain : report::Syntax::xml;
}

// False if any could not be written.
bool write_files(Report& report, const Options& options) {
  bool written = true;
  for (const auto& [output, path] : options.destinations) {
    if (path == standard_output) continue;
    try {
      publish_file(path, render(output, report, options));
    } catch (const Error& error) {
      if (!report.problem) record_problem(report, {error.what(), error.fix()});
      written = false;
    }
  }
  return written;
}

}  // namespace

std::vector<fs::path> report_files(const Destinations& destinations) {
  std::vector<fs::path> files;
  for (const auto& [output, path] : destinations) {
    if (path != standard_output) files.emplace_back(path);
  }
  return files;
}

std::optional<Problem> drop_harmful_destinations(Options& options) {
  const gate::Request& request = options.request;
  std::vector<fs::path> inputs{options.saved_report, request.config, request.policy.policy,
                               request.history};
  inputs.insert(inputs.end(), options.history.others.begin(), options.history.others.end());
  std::error_code no_folder;
  if (const auto config = config::find_config(fs::current_path(no_folder)))
    inputs.push_back(*config);
  if (options.verb == Verb::judge || options.verb == Verb::explain) {
    inputs.insert(inputs.end(), {request.names.base, request.names.head});
  }
  std::optional<Problem> problem;
  std::erase_if(options.destinations, [&](const auto& destination) {
    const std::string& path = destination.second;
    const bool harmful = std::any_of(inputs.begin(), inputs.end(),
                                     [&](const fs::path& input) { return same_file(input, path); });
    if (harmful) {
      problem = {quote(path) + " is also an input or another report, and would be overwritten",
                 "give each report a file of its own"};
    }
    inputs.emplace_back(path);
    return harmful;
  });
  return problem;
}

void record_problem(Report& report, Problem problem) {
  report.verdict = std::max(report.verdict, Outcome::error);
  report.problem = std::move(problem);
  report.explanation.reset();
}

void publish(Report& report, const Options& options) {
  if (!write_files(report, options)) write_files(report, options);

  const std::string errors = report::error_details(report);
  print(STDERR_FILENO, errors);
  const auto printed =
      std::find_if(options.destinations.begin(), options.destinations.end(),
                   [](const auto& each) { return each.second == standard_output; });
  const bool prints_report = printed != options.destinations.end();
  // A run that failed before it had results has said all there is to say.
  if (!report.problem || !report.results.empty()) {
    const int table = prints_report ? STDERR_FILENO : STDOUT_FILENO;
    print(table, (errors.empty() ? "" : "\n") +
                     report::to_terminal(report, takes_colour(table), options.verbose));
  }
  if (prints_report &&
      !print(STDOUT_FILENO, render(printed->first, report, options), syntax_of(printed->first))) {
    print(STDERR_FILENO, "error: cannot write the report to standard output: " +
                             system_error_text() + "\nfix: write it to a file\n");
    report.verdict = std::max(report.verdict, Outcome::error);
  }
}

}  // namespace perfgate::cli
