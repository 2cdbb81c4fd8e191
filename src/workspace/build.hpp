#pragma once

#include <optional>

#include "config/plan.hpp"
#include "os/host.hpp"
#include "util/progress.hpp"
#include "workspace/isolation.hpp"
#include "workspace/stamp.hpp"

namespace perfgate::workspace {

struct BuildJob {
  Side side;
  fs::path log;
  std::optional<double> expected_seconds;
};

struct BuildResult {
  std::optional<Fault> fault;
  bool cut_short = false;  // It did not end by its own choice.
  Period period;
  double seconds = 0;
};

// Runs the build command in one side's tree, and keeps its output in the job's log.
BuildResult run_build(const config::Build& build, const BuildJob& job, Isolation& isolation,
                      os::Host& host, Progress& progress);

}  // namespace perfgate::workspace
