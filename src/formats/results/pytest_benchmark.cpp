#include <algorithm>

#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// A list of rounds that has been shortened would misrepresent them.
std::vector<double> pytest_seconds(const JsonField& stats) {
  const auto data = stats["data"].items();
  const bool whole =
      !data.empty() &&
      static_cast<double>(data.size()) >= stats["rounds"].optional_number().value_or(0) &&
      std::all_of(data.begin(), data.end(), [](const JsonField& x) { return x.is_number(); });
  if (whole) return stats["data"].numbers();
  return {stats[stats["median"] ? "median" : "mean"].number()};
}

}  // namespace

bool is_pytest_benchmark(const JsonField& root) {
  if (!root.has("benchmarks") || !root["benchmarks"].is_list()) return false;
  return root.has("machine_info") || (first_item_has(root["benchmarks"], "stats") &&
                                      (first_item_has(root["benchmarks"], "fullname") ||
                                       root["benchmarks"].items().front()["stats"].has("median")));
}

void read_pytest_benchmark(const JsonField& root, Collector& out) {
  const JsonField machine = root["machine_info"];
  const JsonField cpu = machine["cpu"];
  out.describe_machine("host", machine["node"].spelling());
  out.describe_machine("OS", machine["system"].spelling());
  out.describe_machine("architecture", machine["machine"].spelling());
  if (cpu.is_object()) {
    out.describe_machine("CPU", cpu[cpu["brand_raw"] ? "brand_raw" : "brand"].spelling());
    out.describe_machine("cores", cpu["count"].spelling());
  }

  out.each_entry(root["benchmarks"].items(), [&](const JsonField& entry) {
    const Identity identity =
        out.identify_new(entry[entry["fullname"] ? "fullname" : "name"].text());
    // perfgate's own plugin adds this.
    const JsonField more = entry["perfgate"];
    if (more["skipped"] || more["failed"]) {
      out.add_absence(more["failed"] ? Absence::Kind::failed : Absence::Kind::skipped, identity,
                      time_metric(), more[more["failed"] ? "failed" : "skipped"].text());
      return;
    }
    out.iterations = more["iterations"].optional_number().value_or(0);
    const JsonField stats = entry["stats"];
    for (const double value : pytest_seconds(stats)) {
      if (Reading* const time = out.add(identity, time_metric(), value))
        time->cpu_seconds = more["cpu_time"].optional_number().value_or(0);
    }
    if (stats["ops"].is_number()) {
      out.add(identity, ungated(make_metric("ops", "1/s"), "restates the time"),
              stats["ops"].number());
    }
    for (const JsonField& extra : entry["extra_info"].members()) {
      if (extra.is_number())
        out.add(identity, {"extra_info." + std::string(extra.key()), "count"}, extra.number());
    }
  });
}

}  // namespace perfgate::formats
