#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gate/request.hpp"

namespace perfgate::cli {

enum class Verb { compare, judge, explain, list, noise, report, init, bisect, record, history };

enum class HistoryAction { show, export_runs, merge };
constexpr auto spellings(HistoryAction /*tag*/) {
  return spelled("show", "export", "merge");
}

struct HistoryOptions {
  HistoryAction action = HistoryAction::show;
  std::vector<std::string> others;  // To merge in.
  std::size_t last = 10'000;
  std::string format = "csv";
  std::string commit;
  std::string output;
};

// The kinds of report. Each has a flag of its name.
enum class Output { json, junit, markdown, html };
constexpr auto spellings(Output /*tag*/) {
  return spelled("json", "junit", "markdown", "html");
}

// Where each report that was asked for goes: a file, or standard_output.
using Destinations = std::map<Output, std::string>;
inline constexpr std::string_view standard_output = "-";

struct Options {
  Verb verb = Verb::compare;
  gate::Request request;
  std::string saved_report;
  HistoryOptions history;
  Destinations destinations;
  std::size_t markdown_bytes = std::numeric_limits<std::size_t>::max();
  bool dry_run = false;
  bool quiet = false;
  bool verbose = false;
};

// Returns text to print instead of running, for --help and --version. Throws Error on bad usage,
// and has by then filled in any destinations that it saw.
std::optional<std::string> parse_options(std::vector<std::string> arguments, Options& options);

}  // namespace perfgate::cli
