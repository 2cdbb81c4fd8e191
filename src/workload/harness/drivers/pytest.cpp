#include <algorithm>

#include "stats/descriptive.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"

// pytest-benchmark, through the plugin in templates/perfgate_pytest.py.
namespace perfgate::workload {
namespace {

bool is_pytest_help(const std::string& help) {
  return help.find("--benchmark-only") != std::string::npos;
}

void check_the_plugin_loaded(const Answer& answer) {
  const auto says = [&](const char* text) { return answer.errors.find(text) != std::string::npos; };
  if (says("No module named 'pytest_benchmark'") || says("No module named pytest"))
    throw Error("its Python lacks pytest or pytest-benchmark", "install both for that Python");
  if (says("No module named 'perfgate_pytest'")) {
    throw Error("its command replaces PYTHONPATH, on which perfgate has put a plugin",
                R"(set it under the benchmark instead, as env = { PYTHONPATH = "lib" })");
  }
}

Listing list_pytest(const Ask& ask, const Command& /*command*/) {
  // Capturing by file descriptor would write files.
  Listing listing{
      .always = {"-p", "perfgate_pytest", "--benchmark-enable", "--capture=sys", "--tb=short"},
      .can_fix_iterations = true};
  const auto collect = [&] {
    Arguments arguments = listing.always;
    arguments.emplace_back("--collect-only");
    return ask(arguments);
  };
  const auto collected = [](const Answer& answer) {
    // With nothing to run, pytest fails too.
    return answer.succeeded || answer.failure.starts_with("exited with status 5");
  };
  Answer answer = collect();
  check_the_plugin_loaded(answer);
  if (!collected(answer)) {
    // The tests may not fit an installed copy of the project, which is of another commit.
    listing.always.emplace_back("--perfgate-own-code-first");
    answer = collect();
  }
  if (!collected(answer))
    throw Error("pytest " + answer.failure, "make its tests importable, or narrow the command");
  constexpr std::string_view mark = "perfgate case: ";
  for (const std::string& line : split(answer.output, '\n')) {
    if (line.starts_with(mark)) listing.names.push_back(line.substr(mark.size()));
  }
  return listing;
}

Arguments pytest_arguments(const Request& request, const Listing& listing,
                           const Command& /*command*/) {
  Arguments arguments = listing.always;
  std::ranges::copy(plugin_arguments(request), std::back_inserter(arguments));
  return arguments;
}

std::optional<TimedPart> timed_by_pytest(const formats::Results& results) {
  if (results.readings.empty() || results.readings.front().cpu_seconds <= 0) return std::nullopt;
  const Reading& time = results.readings.front();
  return TimedPart{stats::median(time.values), time.cpu_seconds, {time.metric.name}};
}

}  // namespace

extern const Harness pytest_harness{
    .name = "pytest-benchmark",
    .main_metric = "time",
    .sources = {R"(\.py$)", R"(def (test|bench)\w*\([^)]*\bbenchmark(_weave)?\s*[,:)])",
                R"((.*/)?conftest\.py)"},
    .brief_seconds = 0.04,
    .screen_seconds = 0.002,
    .default_seconds = 1,
    .most_rounds = 5,
    .wrote_help = is_pytest_help,
    .list = list_pytest,
    .arguments = pytest_arguments,
    .timed_part = timed_by_pytest,
    .plugin = Plugin{"perfgate_pytest.py", "PYTHONPATH"},
    .file_separator = "::"};

}  // namespace perfgate::workload
