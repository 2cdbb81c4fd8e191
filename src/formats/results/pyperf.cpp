#include <numeric>

#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// What all benchmarks of a file have in common stands once, at its top.
JsonField pyperf_fact(const JsonField& root, const JsonField& benchmark, std::string_view key) {
  const JsonField own = benchmark["metadata"][key];
  return own ? own : root["metadata"][key];
}

Metric pyperf_metric(const std::string& unit) {
  if (unit == "byte") return make_metric("memory", "B");
  return unit == "integer" ? make_metric("value", "count") : time_metric();
}

}  // namespace

bool is_pyperf(const JsonField& root) {
  if (!root.has("version") || !root.has("benchmarks")) return false;
  return first_item_has(root["benchmarks"], "runs") && !first_item_has(root["benchmarks"], "alias");
}

// A run is a process, so it is one sample. Runs that only calibrate have no values.
void read_pyperf(const JsonField& root, Collector& out) {
  out.each_entry(root["benchmarks"].items(), [&](const JsonField& benchmark) {
    const auto fact = [&](const char* key) { return pyperf_fact(root, benchmark, key).spelling(); };
    out.describe_machine("host", fact("hostname"));
    out.describe_machine("CPU", fact("cpu_model_name"));
    out.describe_machine("cores", fact("cpu_count"));
    const Identity identity = out.identify_new(fact("name"));
    const Metric metric = pyperf_metric(fact("unit"));
    auto runs =
        benchmark["runs"].each([](const JsonField& run) { return run["values"].numbers(); });
    std::erase(runs, std::vector<double>());
    if (runs.empty())
      return out.add_absence(Absence::Kind::failed, identity, metric, "no run has a value");
    out.results.rows_are_launches = runs.size() > 1;
    for (const std::vector<double>& values : runs) {
      if (runs.size() == 1) {
        for (const double value : values) out.add(identity, metric, value);
      } else {
        out.add(identity, metric,
                std::accumulate(values.begin(), values.end(), 0.0) /
                    static_cast<double>(values.size()));
      }
    }
  });
}

}  // namespace perfgate::formats
