#pragma once

#include "app/setup/committed_config.hpp"

namespace perfgate::app {

// A way in which a change may have given the gate less to see.
struct WorkloadChange {
  std::vector<const config::Benchmark*> benchmarks;  // Those of base's plan that it concerns.
  std::string text;
};

// Both sides run by `own` and get its overlay and inputs, so none of these shows in the figures.
// `folder` is the config's.
std::vector<WorkloadChange> find_workload_changes(const Sides<CommittedConfig>& configs,
                                                  const config::Plan& base, const config::Plan& own,
                                                  const fs::path& folder);

}  // namespace perfgate::app
