#include "app/setup/base_config.hpp"

#include "util/error.hpp"

namespace perfgate::app {

BaseConfig::BaseConfig(const Sides<CommittedConfig>& configs, const config::Plan& own,
                       const MeasuringRequest& request) {
  if (!request.run.empty()) return;
  try {
    plan_ = configs.base.plan();
    // If head has no config either, it is kept out of git, and says nothing about base.
    if (!plan_ && configs.head.exists()) plan_.emplace();
  } catch (const Error&) {
    plan_.reset();  // A config that was broken then must not fail the gate now.
  }
  if (!plan_) return;
  for (config::Benchmark& old : plan_->benchmarks) {
    const auto entry = own.renames.find(old.name);
    if (entry != own.renames.end() && own.find(old.name) == nullptr &&
        own.find(entry->second) != nullptr && plan_->find(entry->second) == nullptr) {
      auto position = plan_->positions.extract(old.name);
      position.key() = old.name = entry->second;
      plan_->positions.insert(std::move(position));
    }
  }
}

bool BaseConfig::lacks_benchmark(const std::string& name) const {
  return plan_ && plan_->find(name) == nullptr;
}

bool BaseConfig::lacks_pattern(const std::string& benchmark, const std::string& metric) const {
  if (!plan_) return false;
  const config::Benchmark* const known = plan_->find(benchmark);
  return known == nullptr || (!known->kind->is_open() && !known->printed_metric(metric));
}

std::vector<Subject> BaseConfig::removed_from(const config::Plan& plan) const {
  std::vector<Subject> removed;
  if (!plan_) return removed;
  for (const config::Benchmark& old : plan_->benchmarks) {
    const config::Benchmark* const kept = plan.find(old.name);
    if (kept == nullptr) {
      removed.push_back(old.main_subject());
      continue;
    }
    for (const Metric& metric : old.kind->printed_metrics()) {
      if (!kept->printed_metric(metric.name))
        removed.push_back({.benchmark = old.name, .metric = metric});
    }
  }
  return removed;
}

}  // namespace perfgate::app
