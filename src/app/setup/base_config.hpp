#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/setup/committed_config.hpp"
#include "config/plan.hpp"

namespace perfgate::app {

// Which benchmarks base's own copy of the config has. That tells a new benchmark from a broken
// one, and shows which have been removed.
class BaseConfig {
 public:
  // Knows nothing: no benchmark is new, and none removed.
  BaseConfig() = default;
  // `own` is the config in use. Base's benchmarks take the new names that it gives them. It
  // knows nothing if --run stands in for the config.
  BaseConfig(const Sides<CommittedConfig>& configs, const config::Plan& own,
             const MeasuringRequest& request);

  [[nodiscard]] bool lacks_benchmark(const std::string& name) const;
  [[nodiscard]] bool lacks_pattern(const std::string& benchmark, const std::string& metric) const;
  [[nodiscard]] std::vector<Subject> removed_from(const config::Plan& plan) const;

 private:
  std::optional<config::Plan> plan_;
};

}  // namespace perfgate::app
