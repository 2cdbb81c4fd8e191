#include <fmt/format.h>

#include <algorithm>

#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// Under the names, and with the defaults, of a command that perfgate times itself.
Metric hyperfine_metric(std::string_view key, const std::string& unit) {
  if (key == "time_wall_clock") return make_metric("wall_time", unit);
  if (key == "time_cpu") return warning_only(make_metric("cpu_time", unit));
  if (key == "time_user")
    return ungated(make_metric("user_time", unit), "is a part of the CPU time");
  if (key == "time_system")
    return ungated(make_metric("system_time", unit), "is a part of the CPU time");
  if (key == "memory_peak_resident") return make_metric("peak_rss", unit);
  const Metric counter = make_metric(std::string(key), unit, Direction::lower);
  if (key == "cpu_cycles") return ungated(counter, "restates the CPU time");
  return key == "instructions" ? counter : warning_only(counter);
}

// Runs that failed are timed like any other, where the user let them through.
bool add_if_failed(const std::vector<JsonField>& exit_codes, const Identity& identity,
                   Collector& out) {
  for (const JsonField& code : exit_codes) {
    if (code && std::ranges::count(out.document.good_statuses, code.number()) > 0) continue;
    const std::string status = code.spelling();
    out.add_absence(
        Absence::Kind::failed, identity, hyperfine_metric("time_wall_clock", "s"),
        code ? "a run exited with status " + status : "a run was killed",
        code ? fmt::format("repair it; or if that status is a success, give the benchmark "
                           "exit_status = [0, {0}], or give judge --exit-status {0}",
                           status)
             : "");
    return true;
  }
  return false;
}

// The first schema has the most that any command so far has used. So a command's own peak shows
// only if it is above `earlier_peak`.
void add_peaks(const std::vector<double>& peaks, double earlier_peak, const Identity& identity,
               Collector& out) {
  for (const double peak : peaks) {
    Reading* const reading = out.add(identity, hyperfine_metric("memory_peak_resident", "B"), peak);
    if (reading != nullptr && peak == earlier_peak) reading->is_upper_bound = true;
  }
}

void read_first_schema(const JsonField& result, const Identity& identity, double& highest_peak,
                       Collector& out) {
  const std::vector<double> peaks = result["memory_usage_byte"].numbers();
  const double earlier_peak = highest_peak;
  for (const double peak : peaks) highest_peak = std::max(highest_peak, peak);
  if (add_if_failed(result["exit_codes"].items(), identity, out)) return;
  const auto add_all = [&](std::string_view key, const char* unit,
                           const std::vector<double>& values) {
    const Metric metric = hyperfine_metric(key, unit);
    for (const double value : values) out.add(identity, metric, value);
  };
  const auto times = result["times"].numbers();
  add_all(
      "time_wall_clock", "s",
      times.empty() ? std::vector{result[result["median"] ? "median" : "mean"].number()} : times);
  if (result["user"]) add_all("time_user", "s", {result["user"].number()});
  if (result["system"]) add_all("time_system", "s", {result["system"].number()});
  add_peaks(peaks, earlier_peak, identity, out);
}

void read_second_schema(const JsonField& result, const Identity& identity, Collector& out) {
  const auto runs = result["measurements"].items();
  result["measurements"].require(!runs.empty(), "a list of runs");
  std::vector<JsonField> exit_codes;
  for (const JsonField& run : runs) {
    if (run.has("exit_code")) exit_codes.push_back(run["exit_code"]);
  }
  if (add_if_failed(exit_codes, identity, out)) return;
  for (const JsonField& run : runs) {
    for (const JsonField& figure : run.members()) {
      if (!figure.has("value")) continue;
      const Quantity unit = parse_unit(figure["unit"].text());
      out.add(identity, hyperfine_metric(figure.key(), unit.unit),
              figure["value"].number() * unit.value);
    }
  }
}

}  // namespace

bool is_hyperfine(const JsonField& root) {
  return root.has("results") && first_item_has(root["results"], "command");
}

void read_hyperfine(const JsonField& root, Collector& out) {
  const JsonField schema = root["schema_version"];
  schema.require(schema.count() <= 2, "2 or less, as later schemas are not known");
  out.describe_machine("OS", root["metadata"]["platform"]["os"].spelling());
  out.describe_machine("architecture", root["metadata"]["platform"]["architecture"].spelling());
  double highest_peak = -1;
  out.each_entry(root["results"].items(), [&](const JsonField& result) {
    const Identity identity = out.identify_new(result[result["name"] ? "name" : "command"].text(),
                                               join(parameters_of(result["parameters"]), ", "));
    result.has("measurements") ? read_second_schema(result, identity, out)
                               : read_first_schema(result, identity, highest_peak, out);
  });
}

}  // namespace perfgate::formats
