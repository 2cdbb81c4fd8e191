#include "cli/outputs.hpp"

#include <unistd.h>

#include <algorithm>

#include "archive/json_report.hpp"
#include "cli/console.hpp"
#include "config/load_plan.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "report/terminal.hpp"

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

std::string render(Output output, const Comparison& comparison, const Options& options) {
  switch (output) {
    case Output::json: return archive::to_json(comparison);
    case Output::junit: return report::to_junit(comparison);
    case Output::html: return report::to_html(comparison);
    default: return report::to_markdown(comparison, options.markdown_bytes);
  }
}

report::Syntax syntax_of(Output output) {
  if (output == Output::json) return report::Syntax::json;
  return output == Output::markdown ? report::Syntax::plain : report::Syntax::xml;
}

// False if any could not be written.
bool write_files(Comparison& comparison, const Options& options) {
  bool written = true;
  for (const auto& [output, path] : options.destinations) {
    if (path == standard_output) continue;
    try {
      publish_file(path, render(output, comparison, options));
    } catch (const Error& error) {
      if (!comparison.problem) record_problem(comparison, {error.what(), error.fix()});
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

void record_problem(Comparison& comparison, Problem problem) {
  comparison.verdict = std::max(comparison.verdict, Outcome::error);
  comparison.problem = std::move(problem);
  comparison.explanation.reset();
}

void publish(Comparison& comparison, const Options& options) {
  if (!write_files(comparison, options)) write_files(comparison, options);

  const std::string errors = report::error_details(comparison);
  print(STDERR_FILENO, errors);
  const auto printed =
      std::find_if(options.destinations.begin(), options.destinations.end(),
                   [](const auto& each) { return each.second == standard_output; });
  const bool prints_report = printed != options.destinations.end();
  // A run that failed before it had results has said all there is to say.
  if (!comparison.problem || !comparison.results.empty()) {
    const int table = prints_report ? STDERR_FILENO : STDOUT_FILENO;
    print(table, (errors.empty() ? "" : "\n") +
                     report::to_terminal(comparison, takes_colour(table), options.verbose));
  }
  if (prints_report && !print(STDOUT_FILENO, render(printed->first, comparison, options),
                              syntax_of(printed->first))) {
    print(STDERR_FILENO, "error: cannot write the report to standard output: " +
                             system_error_text() + "\nfix: write it to a file\n");
    comparison.verdict = std::max(comparison.verdict, Outcome::error);
  }
}

}  // namespace perfgate::cli
