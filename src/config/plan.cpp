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
  const auto found = positions.find(name);
  return found == positions.end() ? nullptr : &benchmarks[found->second];
}

std::vector<Subject> Benchmark::subjects() const {
  std::vector<Subject> known;
  const auto add = [&](const Metric& metric, Origin origin) {
    known.push_back({name, entry, metric, origin, "", table});
  };
  if (!size.empty()) {
    add(make_metric("file_size", "B"), Origin::once);
    return known;
  }
  if (timed) {
    // Going parallel costs CPU time, and wall_time is gated beside it.
    Metric cpu_time = make_metric("cpu_time", "s");
    cpu_time.usual.action = Action::warn;
    for (const Metric& metric :
         {make_metric("wall_time", "s"), cpu_time, make_metric("peak_rss", "B")})
      add(metric, Origin::launches);
  }
  for (const auto& pattern : patterns) add(pattern.metric, Origin::launches);
  if (counts_instructions) add(make_metric("instructions", "count"), Origin::once);
  return known;
}

Subject Benchmark::main_subject() const {
  if (harness_case) return *harness_case;
  const auto known = subjects();
  return known.empty() ? Subject{.benchmark = name, .metric = {.name = "all"}, .table = table}
                       : known.front();
}

Subject Benchmark::geomean_subject(const Subject& part) const {
  return {entry + "/geomean", entry, part.metric, part.origin, "", table, true};
}

}  // namespace perfgate::config
