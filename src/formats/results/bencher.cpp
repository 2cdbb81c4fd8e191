#include <algorithm>

#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// The file has no units. These are the units of Bencher's built-in measures.
Quantity bencher_unit(const std::string& measure) {
  if (measure == "latency") return {1e-9, "s"};
  if (measure == "throughput") return {1, "1/s"};
  if (measure == "build-time") return {1, "s"};
  if (measure == "file-size") return {1, "B"};
  return {1, "count"};
}

void add_measures(const JsonField& measures, const Identity& identity, Collector& out) {
  out.each_entry(measures.members(), [&](const JsonField& measure) {
    const std::string name(measure.key());
    std::string slug = lower_case(name);
    std::replace(slug.begin(), slug.end(), ' ', '-');
    const Quantity unit = bencher_unit(slug);
    Metric metric = make_metric(slug, unit.unit);
    metric.exact = metric.exact || slug == "file-size";

    bool found = false;
    for (const JsonField& figure : measure.members()) {
      if (figure.key() == "lower_value" || figure.key() == "upper_value") continue;
      if (figure.key() != "value" && !figure.is_number()) continue;
      // A percentile is gated only where it is all that there is.
      metric.name = figure.key() == "value" ? name : name + " " + std::string(figure.key());
      const bool secondary = figure.key() != "value" && measure.has("value");
      out.add(identity, secondary ? warning_only(metric) : metric,
              (is_gated(metric) ? figure.number() : number_or_nan(figure)) * unit.value);
      found = true;
    }
    measure["value"].require(found, "a number");
  });
}

}  // namespace

bool is_bencher(const JsonField& root) {
  if (!root.is_object()) return false;
  return std::ranges::any_of(root.members(), [](const JsonField& benchmark) {
    if (!benchmark.is_object()) return first_item_has(benchmark, "measures");
    const auto measures = benchmark.members();
    return !measures.empty() && measures.front().has("value");
  });
}

void read_bencher(const JsonField& root, Collector& out) {
  out.each_entry(root.members(), [&](const JsonField& benchmark) {
    const std::string name(benchmark.key());
    if (!benchmark.is_list()) {
      add_measures(benchmark, out.identify_new(name), out);
      return;
    }
    for (const JsonField& variant : benchmark.items()) {
      std::vector<std::string> parts = parameters_of(variant["parameters"]);
      parts.insert(parts.begin(), name);
      add_measures(variant["measures"], out.identify_new(join(parts, "/")), out);
    }
  });
}

}  // namespace perfgate::formats
