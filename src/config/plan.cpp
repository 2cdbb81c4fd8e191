#include "config/plan.hpp"

namespace perfgate::config {

std::vector<Subject> Benchmark::subjects() const {
  if (!size.empty()) {
    return {{.benchmark = name, .metric = make_metric("file_size", "B"), .origin = Origin::once}};
  }
  std::vector<Subject> known;
  if (timed) {
    for (Metric metric : {make_metric("wall_time", "s"), make_metric("cpu_time", "s"),
                          make_metric("peak_rss", "B")}) {
      metric.timed_from_outside = true;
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
  const auto known = subjects();
  return known.empty() ? Subject{.benchmark = name, .metric = {.name = "all"}} : known.front();
}

}  // namespace perfgate::config
