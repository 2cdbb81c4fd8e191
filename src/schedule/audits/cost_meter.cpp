#include "schedule/audits/cost_meter.hpp"

#include <algorithm>

namespace perfgate::schedule {

CostMeter CostMeter::from_outside(double iterations) {
  CostMeter meter;
  meter.is_from_outside_ = true;
  meter.scale_ = iterations;
  return meter;
}

CostMeter CostMeter::by_own_clocks(const workload::Run& example) {
  CostMeter meter;
  if (const auto& part = example.figures.timed_part;
      part && part->cpu_seconds > 0 && example.usage.cpu_seconds > 0) {
    meter.scale_ = example.usage.cpu_seconds / part->cpu_seconds;
    meter.own_metrics_ = part->metrics;
  }
  return meter;
}

std::optional<os::Usage> CostMeter::read(const workload::Run& run) const {
  os::Usage cost = run.usage;
  if (is_from_outside_) return cost;
  const auto& part = run.figures.timed_part;
  if (own_metrics_.empty() || !part || part->cpu_seconds <= 0) return std::nullopt;
  // The program's CPU clock may be that of one thread, which would hide the others.
  if (cost.was_parallel()) return cost;
  cost.cpu_seconds = scale_ * part->cpu_seconds;
  cost.wall_seconds = scale_ * part->wall_seconds;
  return cost;
}

bool CostMeter::gives(const Metric& metric) const {
  return is_from_outside_ || std::ranges::find(own_metrics_, metric.name) != own_metrics_.end();
}

double CostMeter::value_of(const Metric& metric, const os::Usage& cost) const {
  if (metric.gauge == Gauge::peak_memory) return cost.peak_bytes;
  if (metric.gauge == Gauge::tree_memory) return cost.tree_bytes;
  return cost.cpu_seconds / scale_;
}

}  // namespace perfgate::schedule
