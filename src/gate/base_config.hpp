#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "gate/committed_config.hpp"

namespace perfgate::gate {

// Which benchmarks base's own copy of the config has. That tells a new benchmark from a broken
// one, and shows which have been removed.
class BaseConfig {
 public:
  // Knows nothing: no benchmark is new, and none removed.
  BaseConfig() = default;
  // `own` is the config in use. Base's benchmarks take the new names that it gives them.
  BaseConfig(const Sides<CommittedConfig>& configs, const config::Plan& own);

  [[nodiscard]] bool lacks_benchmark(const std::string& name) const;
  [[nodiscard]] bool lacks_pattern(const std::string& benchmark, const std::string& metric) const;
  [[nodiscard]] std::vector<Subject> removed_from(const config::Plan& plan) const;

 private:
  std::optional<config::Plan> plan_;
};

}  // namespace perfgate::gate
