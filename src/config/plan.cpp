#include "config/plan.hpp"

#include <algorithm>

namespace perfgate::config {

const PatternMetric* Benchmark::find_pattern(const std::string& metric) const {
  const auto found = std::find_if(patterns.begin(), patterns.end(), [&](const PatternMetric& each) {
    return each.metric.name == metric;
  });
  return found == patterns.end() ? nullptr : &*found;
}

const Benchmark* Plan::find(const std::string& name) const {
  const auto found = std::find_if(benchmarks.begin(), benchmarks.end(),
                                  [&](const Benchmark& each) { return each.name == name; });
  return found == benchmarks.end() ? nullptr : &*found;
}

std::vector<Subject> Benchmark::subjects() const {
  if (!size.empty()) {
    return {{.benchmark = name, .metric = make_metric("file_size", "B"), .origin = Origin::once}};
  }
  std::vector<Subject> known;
  if (timed) {
    for (Metric metric : {make_metric("wall_time", "s"), make_metric("cpu_time", "s"),
                          make_metric("peak_rss", "B")}) {
      // Going parallel costs CPU time, and wall_time is gated beside it.
      if (metric.name == "cpu_time") metric.usual.action = Action::warn;
      known.push_back({.benchmark = name, .metric = metric});
    }
  }
  for (const auto& pattern : patterns)
    known.push_back({.benchmark = name, .metric = pattern.metric});
  if (counts_instructions) {
    known.push_back({.benchmark = name,
                     .metric = make_metric("instructions", "count"),
                     .origin = Origin::once});
  }
  return known;
}

Subject Benchmark::main_subject() const {
  if (harness_case) return *harness_case;
  const auto known = subjects();
  return known.empty() ? Subject{.benchmark = name, .metric = {.name = "all"}} : known.front();
}

}  // namespace perfgate::config
