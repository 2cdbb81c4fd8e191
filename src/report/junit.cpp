#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "report/formats.hpp"
#include "report/terminal.hpp"
#include "report/text/causes.hpp"
#include "report/text/errors.hpp"
#include "report/text/next_steps.hpp"
#include "report/text/wording.hpp"
#include "util/text.hpp"

namespace perfgate::report {
namespace {

// pugixml escapes markup, but passes on control characters and invalid UTF-8, which XML forbids.
void set(pugi::xml_node node, const char* attribute, std::string_view value) {
  node.append_attribute(attribute) = printable_line(value).c_str();
}

void set_text(pugi::xml_node node, std::string_view text) {
  node.text() = printable(text).c_str();
}

std::string seconds_text(double seconds) {
  return fmt::format("{:.3f}", std::max(seconds, 0.0));
}

// Ant's schema allows neither a zone nor a fraction.
std::string timestamp_of(const Report& report) {
  static const RE2 date_and_time(R"(^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d))");
  std::string timestamp = "1970-01-01T00:00:00";
  RE2::PartialMatch(report.started, date_and_time, &timestamp);
  return timestamp;
}

pugi::xml_node add_case(pugi::xml_node suite, const std::string& class_name, std::string_view name,
                        double seconds) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", class_name);
  set(test, "name", name);
  set(test, "time", seconds_text(seconds));
  return test;
}

void add_detail(pugi::xml_node test, const char* element, std::string_view type,
                std::string_view message, std::string_view text) {
  const pugi::xml_node detail = test.append_child(element);
  if (!type.empty()) set(detail, "type", type);
  set(detail, "message", message);
  set_text(detail, text);
}

void add_result(pugi::xml_node suite, const Result& result, double seconds) {
  const pugi::xml_node test =
      add_case(suite, "perfgate." + result.benchmark, result.metric, seconds);
  const std::string verdict = name_of(result.verdict);
  const std::string message = fmt::format("{} {}: {}", result.benchmark, verdict, finding(result));
  std::vector<std::string> lines{result.fault ? result.fault->problem.text() : message};
  lines.insert(lines.end(), result.notes.begin(), result.notes.end());
  if (result.explanation) lines.push_back("\n" + to_text(*result.explanation, top_causes));
  if (result.outcome != Outcome::pass) lines.push_back("\n" + next_steps(result).text());
  const std::string text = join(lines, "\n");

  if (result.outcome == Outcome::error) {
    add_detail(test, "error", result.fault ? name_of(result.fault->kind) : verdict, message, text);
  } else if (result.outcome != Outcome::pass) {
    add_detail(test, "failure", verdict, message, text);
  } else if (result.verdict == Verdict::inconclusive || result.verdict == Verdict::error ||
             result.verdict == Verdict::added || result.verdict == Verdict::removed) {
    add_detail(test, "skipped", "", message, text);
  }
}

// Jenkins takes a file without test cases for a fault, so the run itself is one when need be.
void add_the_run_itself(pugi::xml_node suite, const Report& report) {
  if (!report.problem && !report.results.empty()) return;
  const pugi::xml_node test = add_case(suite, "perfgate.perfgate", "run", 0);
  if (!report.problem) return;
  const Problem& problem = *report.problem;
  add_detail(test, "error", "gate_failed", problem.cause + problem.detail, problem.text());
}

void add_properties(pugi::xml_node suite, const Report& report) {
  pugi::xml_node properties = suite.append_child("properties");
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    const pugi::xml_node property = properties.append_child("property");
    set(property, "name", name);
    set(property, "value", value);
  };
  add("verdict", name_of(report.verdict));
  for (const Side side : both_sides) {
    const Source& source = report.sources[side];
    add(name_of(side), source.commit.empty() || source.edited ? describe(source) : source.commit);
  }
  add("policy", report.policy);
  add("seed", std::to_string(report.seed));
  for (const auto& warning : report.remarks.warnings) add("warning", warning.with_kind());
}

}  // namespace

std::string to_junit(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  add_properties(suite, report);

  // Metrics that were measured together share the time that it took.
  std::map<double, int> sharing;
  for (const Result& result : report.results) ++sharing[result.seconds];
  for (const Result* result : worst_first(report)) {
    add_result(suite, *result, result->seconds / sharing[result->seconds]);
  }
  add_the_run_itself(suite, report);
  set_text(suite.append_child("system-out"), to_terminal(report, false));
  set_text(suite.append_child("system-err"), error_details(report));

  const auto count = [&](const char* path) {
    return std::to_string(suite.select_nodes(path).size());
  };
  const std::string_view hostname = trim(report.machine.hostname);
  set(suite, "name", "perfgate");
  set(suite, "package", "perfgate");
  set(suite, "id", "0");
  set(suite, "timestamp", timestamp_of(report));
  set(suite, "hostname", hostname.empty() ? "localhost" : hostname);
  set(suite, "tests", count("testcase"));
  set(suite, "failures", count("testcase/failure"));
  set(suite, "errors", count("testcase/error"));
  set(suite, "skipped", count("testcase/skipped"));
  set(suite, "time", seconds_text(report.seconds));

  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace perfgate::report
