#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "stats/descriptive.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::workload {
namespace {

// The harness aims this far beyond the time that it is given.
constexpr double google_overshoot = 1.4;

bool is_google_help(const std::string& help) {
  return help.find("--benchmark_list_tests") != std::string::npos;
}

Listing list_google(const Ask& ask, const Command& command) {
  const std::string list = "--benchmark_list_tests=true";
  // After 1.9.5 the list follows the format, which the command or a variable may have chosen.
  const std::string as_lines = "--benchmark_format=console";
  const std::string names = output_of(ask({as_lines, list}));
  // What it prints when nothing matches is its own talk, and no name.
  const auto without_digits = [](std::string line) {
    std::erase_if(line, [](unsigned char letter) { return std::isdigit(letter); });
    return line;
  };
  auto talk = split(without_digits(ask({list, as_lines, "--benchmark_filter=^$"}).output), '\n');
  std::erase(talk, "");
  std::set<std::string> seen;
  // Its file of results is the first that it opens, and is flushed after each benchmark.
  Listing listing{.mark = {3, R"((\[\n|\})$)"}};
  if (RE2::PartialMatch(command.text(), R"(benchmark_min_time=([\d.]+)s?(?:[^\w.]|$))",
                        &listing.authors_seconds))
    listing.authors_seconds *= google_overshoot;
  for (const std::string& line : split(names, '\n')) {
    if (!line.empty() && std::ranges::count(talk, without_digits(line)) == 0 &&
        seen.insert(line).second)
      listing.names.push_back(line);
  }
  // Before 1.8 this flag takes a plain number, and a program may go on after the complaint.
  const Answer fixed = ask({list, "--benchmark_min_time=1x"});
  listing.can_fix_iterations =
      fixed.succeeded && (fixed.output + fixed.errors).find("expected to be") == std::string::npos;
  return listing;
}

// Given a time, it leaves out the runs in which it finds the count, and the first call with them.
Arguments google_arguments(const Request& request, const Listing& listing,
                           const Command& /*command*/) {
  const std::string time =
      request.fixes_its_work
          ? fmt::format("{}x", request.length.iterations)
          : fmt::format("{:f}{}", std::max(request.length.of_a_round() / google_overshoot, 1e-6),
                        listing.can_fix_iterations ? "s" : "");
  Arguments arguments{"--benchmark_min_time=" + time,
                      fmt::format("--benchmark_repetitions={}", request.length.rounds),
                      "--benchmark_out_format=json",
                      fmt::format("--benchmark_out={}", output_placeholder)};
  if (!request.runs_all)
    arguments.insert(arguments.begin(), "--benchmark_filter=" + exactly(request.names()));
  return arguments;
}

// A manual time is by some other clock, such as a GPU's.
std::optional<TimedPart> timed_by_google(const formats::Results& results) {
  const std::vector<Reading>& readings = results.readings;
  TimedPart part{.metrics = {"real_time", "cpu_time"}};
  for (const Reading& reading : readings) {
    if (reading.identity != readings.front().identity ||
        reading.identity.name.find("/manual_time") != std::string::npos)
      return std::nullopt;
    if (reading.metric.name == "real_time") part.wall_seconds = stats::median(reading.values);
    if (reading.metric.name == "cpu_time") part.cpu_seconds = stats::median(reading.values);
  }
  return part;
}

// Threads start a round at slightly different times, which the harness counts.
double least_round_of_google(const formats::Results& results) {
  const bool has_threads =
      RE2::PartialMatch(results.readings.front().identity.name, R"(/threads:([2-9]|\d\d))");
  return has_threads ? 0.003 : 0;
}

}  // namespace

extern const Harness google_benchmark_harness{
    .name = "google-benchmark",
    .main_metric = "real_time",
    .sources = {config::c_family_file,
                R"(\b(BENCHMARK\w*|RegisterBenchmark)\s*\(|\bbenchmark::State\b)"},
    .brief_seconds = 0.01,
    .screen_seconds = 0.001,
    .default_seconds = 0.5 * google_overshoot,
    .most_rounds = 5,
    .wrote_help = is_google_help,
    .list = list_google,
    .arguments = google_arguments,
    .timed_part = timed_by_google,
    .least_round = least_round_of_google};

}  // namespace perfgate::workload
