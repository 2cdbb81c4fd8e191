#pragma once

#include "app/setup/committed_config.hpp"

namespace perfgate::app {

// A way in which a change may have given the gate less to see.
struct WorkloadChange {
  std::vector<const config::Benchmark*> benchmarks;  // Those of base's plan that it concerns.
  std::string text;
};

// Both sides run by one config, overlay and corpus, so none of these shows in the figures. There
// are none unless both sides have a config that can be read. `folder` is its own.
std::vector<WorkloadChange> find_workload_changes(const Sides<CommittedConfig>& configs,
                                                  const fs::path& folder);

}  // namespace perfgate::app
