#include "report/text/next_steps.hpp"

#include <fmt/format.h>

#include <set>

#include "report/text/wording.hpp"
#include "util/text.hpp"

namespace perfgate::report {
namespace {

// The page has a heading for each verdict that can fail, and for each kind of warning.
std::string help_on(const std::vector<std::string>& topics) {
  return topics.empty()
             ? ""
             : "perfgate's manual says what to do: docs/check-failed.md#" + join(topics, " and #");
}

// Accepting the worst alone would only lead to the next failure.
std::string others_to_accept(const Report& report, const Result& worst) {
  constexpr std::size_t most_named = 5;
  std::set<std::string> others;
  for (const Result& result : report.results) {
    if (!result.ways_to_accept.empty() && result.outcome != Outcome::pass &&
        result.benchmark != worst.benchmark)
      others.insert(quote(result.benchmark));
  }
  if (others.empty()) return "";
  return " Do the same for " +
         (others.size() > most_named ? fmt::format("the {} others that failed", others.size())
                                     : join({others.begin(), others.end()}, ", ")) +
         ".";
}

}  // namespace

std::string NextSteps::text() const {
  std::string lines = command.empty() ? "" : "To reproduce it: " + command + "\n";
  for (const std::string& line : {acceptance, help}) lines += line.empty() ? "" : line + "\n";
  return lines;
}

NextSteps next_steps(const Result& result) {
  if (result.outcome == Outcome::pass) return {};
  const auto& ways = result.ways_to_accept;
  return {printable_line(result.reproduce),
          ways.empty() ? "" : printable_line("To accept it, " + join(ways, ", or ") + "."),
          help_on({name_of(result.verdict)})};
}

NextSteps next_steps(const Report& report) {
  NextSteps steps;
  std::vector<std::string> topics;
  if (report.verdict != Outcome::pass && report.summary.empty() && !report.results.empty()) {
    const Result& worst = *worst_first(report).front();
    steps = next_steps(worst);
    if (!steps.acceptance.empty()) steps.acceptance += others_to_accept(report, worst);
    topics.push_back(worst.outcome == Outcome::pass ? "error" : name_of(worst.verdict));
  }
  for (const Warning& warning : report.remarks.warnings) add_once(topics, name_of(warning.kind));
  steps.help = help_on(topics);
  return steps;
}

}  // namespace perfgate::report
