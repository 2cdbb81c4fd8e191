#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "git/snapshot.hpp"

namespace perfgate::gate {

// What base's own copy of the config says. It tells a new benchmark from a broken one, and shows
// which have been removed.
class BaseConfig {
 public:
  // Knows nothing: no benchmark is new, and none removed.
  BaseConfig() = default;
  // `path` is the config's, from the top of the repository.
  BaseConfig(const Sides<git::Snapshot>& files, const std::string& path);

  [[nodiscard]] bool lacks_benchmark(const std::string& name) const;
  [[nodiscard]] bool lacks_pattern(const std::string& benchmark, const std::string& metric) const;
  [[nodiscard]] std::vector<Subject> removed_from(const config::Plan& plan) const;

 private:
  std::optional<std::vector<config::Benchmark>> benchmarks_;
};

}  // namespace perfgate::gate
