#include "gate/base_config.hpp"

#include <algorithm>

#include "config/load_plan.hpp"
#include "core/error.hpp"

namespace perfgate::gate {
namespace {

const config::Benchmark* find(const std::vector<config::Benchmark>& all, const std::string& name) {
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const config::Benchmark& each) { return each.name == name; });
  return found == all.end() ? nullptr : &*found;
}

bool has_pattern(const config::Benchmark& benchmark, const std::string& metric) {
  return std::any_of(benchmark.patterns.begin(), benchmark.patterns.end(),
                     [&](const config::PatternMetric& each) { return each.metric.name == metric; });
}

}  // namespace

BaseConfig::BaseConfig(const Sides<git::Snapshot>& files, const std::string& path) {
  if (!files.base.contains(path)) {
    // If head has no such file either, it is kept out of git, and says nothing about base.
    if (files.head.contains(path)) benchmarks_.emplace();
    return;
  }
  try {
    benchmarks_ = config::parse_plan(git::read(files.base, path), path).benchmarks;
  } catch (const Error&) {
    benchmarks_.reset();  // A config that was broken then must not fail the gate now.
  }
}

bool BaseConfig::lacks_benchmark(const std::string& name) const {
  return benchmarks_ && find(*benchmarks_, name) == nullptr;
}

bool BaseConfig::lacks_pattern(const std::string& benchmark, const std::string& metric) const {
  if (!benchmarks_) return false;
  const config::Benchmark* const known = find(*benchmarks_, benchmark);
  return known == nullptr || (known->format.empty() && !has_pattern(*known, metric));
}

std::vector<Subject> BaseConfig::removed_from(const config::Plan& plan) const {
  std::vector<Subject> removed;
  if (!benchmarks_) return removed;
  for (const config::Benchmark& old : *benchmarks_) {
    const config::Benchmark* const kept = find(plan.benchmarks, old.name);
    if (kept == nullptr) {
      removed.push_back(old.main_subject());
      continue;
    }
    for (const config::PatternMetric& pattern : old.patterns) {
      if (!has_pattern(*kept, pattern.metric.name)) {
        removed.push_back({.benchmark = old.name, .metric = pattern.metric});
      }
    }
  }
  return removed;
}

}  // namespace perfgate::gate
