#pragma once

#include <map>
#include <span>

#include "model/history.hpp"
#include "model/report.hpp"
#include "report/workflow_commands.hpp"

namespace perfgate::report {

// A kind of report file.
struct Format {
  std::string_view name;  // Of its flag, and of its output in a GitHub job.
  std::string_view help;  // Completes "Write".
  Syntax syntax;
  std::string (*render)(const Report& report, std::size_t markdown_bytes);
  std::string (*render_history)(const History& history) = nullptr;
  bool needs_verdicts = false;  // An explanation has none.
};

// One suite, with a test case for each benchmark and metric. Valid against both Ant's schema and
// the Jenkins xUnit plugin's.
std::string to_junit(const Report& report);

// One page that loads nothing. Jenkins blocks both its script and its style sheet, so all the
// content is in the markup, and the drawings carry their own colours.
std::string to_html(const Report& report);

// The table of formats.
std::span<const Format> formats();

// Where each report that was asked for goes: a file, or standard_output.
using Destinations = std::map<const Format*, std::string>;
inline constexpr std::string_view standard_output = "-";

}  // namespace perfgate::report
