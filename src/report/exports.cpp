#include "report/exports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/json/write.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

// A spreadsheet takes a leading ' to mean text, where it would otherwise see a formula.
std::string csv_cell(const std::string& value) {
  std::string text = printable_line(value);
  if (trim(text).find_first_of("=+-@") == 0) text = fmt::format("'{}", text);
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + replace_all(text, "\"", "\"\"") + '"';
}

std::string csv_cells(const std::vector<std::string>& cells) {
  return join(transformed(cells, csv_cell), ",");
}

std::string pairs_text(const Labels& labels) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : labels) pairs.push_back(fmt::format("{}={}", key, value));
  return join(pairs, " ");
}

// Bencher's own name where it has one, and the factor to that measure's unit.
std::pair<std::string, double> bencher_measure(const Result& result) {
  const bool is_time = dimension_of(result.unit) == Dimension::time;
  if (is_time && (result.metric == "time" || result.metric == "wall_time")) return {"latency", 1e9};
  return {replace_all(result.metric, "_", "-"), is_time ? 1e9 : 1};
}

}  // namespace

std::string csv_heading() {
  return "commit,date,branch,type,started,pool,labels,repositories,cpu,cores,os,benchmark,metric,"
         "unit,value\n";
}

std::string csv_rows(const StoredRun& run, const Report& report) {
  const RunFacts& facts = run.facts;
  std::string rows;
  for (const Result& result : report.results) {
    const Machine& machine = result.job ? result.job->machine : report.machine;
    const std::string start =
        csv_cells({facts.commits.head.id, utc_time(facts.commits.head.date), facts.branch,
                   name_of(facts.type), run.started, facts.pool, pairs_text(facts.labels),
                   pairs_text(facts.repositories), machine.cpu, std::to_string(machine.cores),
                   machine.os, result.benchmark, result.metric, result.unit});
    for (const double value : result.sides.head.samples)
      rows += fmt::format("{},{}\n", start, value);
  }
  return rows;
}

// Its readers drop the first row of a name as a warm-up.
std::string to_benchview(const std::vector<Result>& results) {
  std::string rows;
  for (const Result& result : results) {
    const Summary& head = result.sides.head;
    std::string name = result.metric == "time" || result.metric == "wall_time"
                           ? result.benchmark
                           : result.benchmark + "/" + result.metric;
    // The format has no quoting.
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == ',' || c == ';' || c == '"'; }, '_');
    std::vector values{head.dropped.empty() ? head.samples.front() : head.dropped.front()};
    append(values, head.samples);
    for (const double value : values)
      rows += fmt::format("{},{:.12g}\n", csv_cells({"default", "perfgate", name}), value * 1e3);
  }
  return rows;
}

std::string to_bencher(const std::vector<Result>& results) {
  JsonValue json = JsonValue::Object();
  for (const Result& result : results) {
    const auto [name, factor] = bencher_measure(result);
    JsonValue& measure = json[result.benchmark][name];
    measure["value"] = result.sides.head.median * factor;
    measure["lower_value"] = result.sides.head.min * factor;
    measure["upper_value"] = result.sides.head.max * factor;
  }
  return json.for_people();
}

}  // namespace perfgate::report
