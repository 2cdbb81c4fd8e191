#include "cli/outputs.hpp"

#include <unistd.h>

#include <algorithm>

#include "archive/json_report.hpp"
#include "cli/console.hpp"
#include "config/load_plan.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/junit.hpp"
#include "report/terminal.hpp"

namespace perfgate::cli {
namespace {

constexpr std::string_view standard_output = "-";

bool same_file(const fs::path& one, const fs::path& two) {
  if (one.empty() || two.empty()) return false;
  std::error_code error;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  return resolved(one) == resolved(two) && !error && !fs::is_other(one, error);
}

// False if any could not be written.
bool write_files(Comparison& comparison, const Destinations& destinations) {
  bool written = true;
  const auto write = [&](const std::string& path, std::string (*render)(const Comparison&)) {
    if (path.empty() || path == standard_output) return;
    try {
      publish_file(path, render(comparison));
    } catch (const Error& error) {
      if (!comparison.problem) record_problem(comparison, {error.what(), error.fix()});
      written = false;
    }
  };
  write(destinations.json, archive::to_json);
  write(destinations.junit, report::to_junit);
  return written;
}

}  // namespace

std::vector<fs::path> report_files(const Destinations& destinations) {
  std::vector<fs::path> files;
  for (const std::string& path : {destinations.json, destinations.junit}) {
    if (!path.empty() && path != standard_output) files.emplace_back(path);
  }
  return files;
}

std::optional<Problem> drop_harmful_destinations(Options& options) {
  const gate::Request& request = options.request;
  std::vector<fs::path> inputs{options.saved_report, request.config, request.policy.policy};
  std::error_code no_folder;
  if (const auto config = config::find_config(fs::current_path(no_folder)))
    inputs.push_back(*config);
  if (options.verb == Verb::judge) {
    inputs.insert(inputs.end(), {request.names.base, request.names.head});
  }
  std::optional<Problem> problem;
  for (std::string* path : {&options.destinations.json, &options.destinations.junit}) {
    if (std::any_of(inputs.begin(), inputs.end(),
                    [&](const fs::path& input) { return same_file(input, *path); })) {
      problem = {quote(*path) + " is also an input or another report, and would be overwritten",
                 "give each report a file of its own"};
      path->clear();
    }
    inputs.emplace_back(*path);
  }
  return problem;
}

void record_problem(Comparison& comparison, Problem problem) {
  comparison.verdict = std::max(comparison.verdict, Outcome::error);
  comparison.problem = std::move(problem);
}

void publish(Comparison& comparison, const Destinations& destinations) {
  if (!write_files(comparison, destinations)) write_files(comparison, destinations);

  const std::string errors = report::error_details(comparison);
  write_all(STDERR_FILENO, errors);
  std::string printed;
  if (destinations.json == standard_output) printed = archive::to_json(comparison);
  if (destinations.junit == standard_output) printed = report::to_junit(comparison);
  // A run that failed before it had results has said all there is to say.
  if (!comparison.problem || !comparison.results.empty()) {
    const int table = printed.empty() ? STDOUT_FILENO : STDERR_FILENO;
    write_all(table,
              (errors.empty() ? "" : "\n") + report::to_terminal(comparison, takes_colour(table)));
  }
  if (!write_all(STDOUT_FILENO, printed)) {
    write_all(STDERR_FILENO, "error: cannot write the report to standard output: " +
                                 system_error_text() + "\nfix: write it to a file\n");
    comparison.verdict = std::max(comparison.verdict, Outcome::error);
  }
}

}  // namespace perfgate::cli
