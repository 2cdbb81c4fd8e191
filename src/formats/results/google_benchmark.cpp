#include <fmt/format.h>

#include <set>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

struct GoogleRow {
  JsonField json;
  std::string name;
  std::string aggregate;  // Empty for a repetition.
};

// Files from before 2019 mark an aggregate by its name alone.
GoogleRow classify_row(const JsonField& json) {
  static const Expression suffixed("(.+)_(mean|median|stddev|cv|BigO|RMS)");
  GoogleRow row{json, json["name"].text()};
  std::string stem;
  std::string suffix;
  if (json["run_type"].text() == "iteration") return row;
  if (json["run_name"] && json["aggregate_name"])
    return {json, json["run_name"].text(), json["aggregate_name"].text()};
  if (suffixed.matches(row.name, &stem, &suffix)) return {json, stem, suffix};
  if (json["run_type"]) row.aggregate = "other";
  return row;
}

std::optional<Metric> counter_metric(std::string_view key) {
  static const std::set<std::string_view> not_counters{"family_index", "per_family_instance_index",
                                                       "repetitions",  "repetition_index",
                                                       "threads",      "iterations",
                                                       "real_time",    "cpu_time"};
  if (not_counters.contains(key)) return std::nullopt;
  const std::string name(key);
  static const Metric bytes = ungated(make_metric("bytes_per_second", "B/s"), "restates the time");
  static const Metric items = ungated(make_metric("items_per_second", "1/s"), "restates the time");
  if (key == bytes.name) return bytes;
  if (key == items.name) return items;
  if (key == "allocs_per_iter") {
    Metric allocations = make_metric(name, "count", Direction::lower);
    allocations.usual.min_change = 0.1;  // Less is set-up, spread over the iterations.
    return allocations;
  }
  if (key == "max_bytes_used") return make_metric(name, "B");
  // These two add up over however many iterations were run.
  if (key == "total_allocated_bytes" || key == "net_heap_growth")
    return warning_only(make_metric(name, "B"));
  Metric metric = make_metric(name, "count");
  metric.exact = false;
  return metric;
}

void add_row(const GoogleRow& row, const Identity& identity, Collector& out) {
  static const Metric real_time = make_metric("real_time", "s");
  static const Metric cpu_time = make_metric("cpu_time", "s");
  const JsonField& json = row.json;
  if (json["error_occurred"].flag()) {
    return out.add_absence(Absence::Kind::failed, identity, real_time,
                           json["error_message"].text());
  }
  if (json["skipped"].flag()) {
    return out.add_absence(Absence::Kind::skipped, identity, real_time,
                           json["skip_message"].text());
  }
  const Quantity unit = parse_unit(json["time_unit"] ? json["time_unit"].text() : "ns");
  json["time_unit"].require(unit.unit == "s", "ns, us, ms or s");
  // Such a benchmark has said that the time on its own clock is the figure that it means.
  const bool own_clock = row.name.find("/manual_time") != std::string::npos ||
                         row.name.find("/real_time") != std::string::npos;
  out.iterations = (json["iterations"].is_number() ? json["iterations"].number() : 0) /
                   std::max(json["threads"].is_number() ? json["threads"].number() : 1, 1.0);
  out.add(identity, real_time, json["real_time"].number() * unit.value);
  out.add(identity, own_clock ? warning_only(cpu_time) : cpu_time,
          json["cpu_time"].number() * unit.value);
  for (const JsonField& counter : json.members()) {
    const auto metric = counter.is_number() ? counter_metric(counter.key()) : std::nullopt;
    if (metric) out.add(identity, *metric, counter.number());
  }
}

}  // namespace

bool is_google_benchmark(const JsonField& root) {
  if (!root.has("benchmarks") || !root["benchmarks"].is_list()) return false;
  // mitata has the same two keys.
  const JsonField rows = root["benchmarks"];
  if (first_item_has(rows, "alias") || first_item_has(rows, "stats")) return false;
  return root.has("context") || first_item_has(rows, "real_time");
}

void read_google_benchmark(const JsonField& root, Collector& out) {
  const JsonField context = root["context"];
  out.describe_machine("host", context["host_name"].spelling());
  out.describe_machine("cores", context["num_cpus"].spelling());
  const auto size_of = [](const JsonField& cache) { return cache["size"].spelling(); };
  out.describe_machine("cache sizes", join(context["caches"].each(size_of), " "));

  const std::vector<GoogleRow> rows = root["benchmarks"].each(classify_row);
  // A benchmark's repetitions if it has any, else its median, else its mean.
  const auto rank = [](const GoogleRow& row) {
    if (row.aggregate.empty()) return 3;
    if (row.aggregate == "median") return 2;
    return row.aggregate == "mean" ? 1 : 0;
  };
  std::map<std::string_view, int> best;
  for (const GoogleRow& row : rows) best[row.name] = std::max(best[row.name], rank(row));

  const std::string program = context["executable"].spelling();
  out.results.program = program.substr(program.find_last_of("/\\") + 1);
  for (const GoogleRow& row : rows) {
    if (rank(row) == 0 || rank(row) < best[row.name]) continue;
    out.in_entry(row.json, [&] {
      const std::string source = fmt::format("{} {} {}", program, row.json["family_index"].count(),
                                             row.json["per_family_instance_index"].count());
      add_row(row, out.identify(row.name, "", source), out);
    });
  }
}

}  // namespace perfgate::formats
