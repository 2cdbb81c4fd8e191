#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// JMH writes "NaN" and "+INF" as text.
double jmh_number(const JsonField& json) {
  static const Expression not_finite("NaN|[-+]?(INF|Infinity)");
  return json.is_text() && not_finite.matches(json.text()) ? std::nan("") : json.number();
}

// Of a list of [value, count]. Empty if nothing was counted.
std::optional<double> weighted_median(const JsonField& histogram) {
  std::vector<std::pair<double, double>> bins;
  double total = 0;
  for (const JsonField& bin : histogram.items()) {
    const auto pair = bin.numbers();
    bin.require(pair.size() == 2 && std::isfinite(pair[0]) && pair[1] >= 0,
                "lists of a value and its count");
    bins.emplace_back(pair[0], pair[1]);
    total += pair[1];
  }
  std::sort(bins.begin(), bins.end());
  double below = 0;
  for (const auto& [value, count] : bins) {
    if ((below += count) >= total / 2 && count > 0) return value;
  }
  return std::nullopt;
}

// One for each measured iteration of each fork; failing that, the summary.
std::vector<double> jmh_samples(const JsonField& metric, bool sampled) {
  std::vector<double> samples;
  for (const JsonField& fork : metric["rawData"].items()) {
    for (const JsonField& value : fork.items()) samples.push_back(jmh_number(value));
  }
  if (!samples.empty()) return samples;
  for (const JsonField& fork : metric["rawDataHistogram"].items()) {
    for (const JsonField& iteration : fork.items()) {
      if (const auto median = weighted_median(iteration)) samples.push_back(*median);
    }
  }
  if (!samples.empty()) return samples;
  const JsonField median = metric["scorePercentiles"]["50.0"];
  return {jmh_number(sampled && median ? median : metric["score"])};
}

// Older releases write "·gc.time" and "method·p0.99" for "gc.time" and "p0.99".
std::string secondary_name(std::string key, const std::string& benchmark) {
  const std::string dot = "\u00b7";
  const auto at = key.find(dot);
  if (at == std::string::npos) return key;
  const bool own = at == 0 || benchmark.ends_with("." + key.substr(0, at));
  return own ? key.substr(at + dot.size()) : key.replace(at, dot.size(), ":");
}

Metric secondary_metric(const std::string& name, const std::string& unit) {
  Metric metric = make_metric(name, unit);
  metric.exact = false;
  if (name == "gc.alloc.rate.norm") {
    metric.usual.min_change = 1;  // Code that allocates nothing shows a fraction of a byte.
    return metric;
  }
  if (name.starts_with("gc.") && metric.better == Direction::higher) metric.better.reset();
  return ungated(metric, "is a secondary result of JMH");
}

}  // namespace

bool is_jmh(const JsonField& root) {
  return first_item_has(root, "primaryMetric");
}

void read_jmh(const JsonField& root, Collector& out) {
  out.each_entry(root.items(), [&](const JsonField& entry) {
    const std::string benchmark = entry["benchmark"].text();
    entry["benchmark"].require(!benchmark.empty(), "a name");
    const std::string mode = entry["mode"].text();
    std::vector<std::string> parts = parameters_of(entry["params"]);
    parts.insert(parts.begin(), benchmark);
    const Identity identity = out.identify_new(
        join(parts, "/"), fmt::format("{}, threads={}", mode, entry["threads"].spelling()));

    const JsonField primary = entry["primaryMetric"];
    const Quantity unit = parse_unit(primary["scoreUnit"].text());
    primary["scoreUnit"].require(unit.unit == "s" || unit.unit == "1/s",
                                 "a time or a rate, such as us/op or ops/s");
    const Metric metric = unit.unit == "s" ? time_metric() : make_metric("throughput", "1/s");
    for (const double value : jmh_samples(primary, mode == "sample"))
      out.add(identity, metric, value * unit.value);

    for (const JsonField& secondary : entry["secondaryMetrics"].members()) {
      const Quantity own = parse_unit(secondary["scoreUnit"].text());
      const Metric other =
          secondary_metric(secondary_name(std::string(secondary.key()), benchmark), own.unit);
      try {
        for (const double value : jmh_samples(secondary, false))
          out.add(identity, other, value * own.value);
      } catch (const Error&) {
        if (is_gated(other)) throw;
        out.add(identity, other, std::nan(""));
      }
    }
  });
}

}  // namespace perfgate::formats
