#pragma once

#include <optional>

#include "config/plan.hpp"
#include "os/host.hpp"
#include "util/progress.hpp"
#include "workspace/isolation.hpp"
#include "workspace/stamp.hpp"

namespace perfgate::workspace {

enum class Watch { files_and_shells, shells, nothing };

struct BuildJob {
  Side side;
  fs::path log;
  std::optional<double> expected_seconds;
  Watch watch = Watch::files_and_shells;
};

struct BuildResult {
  std::optional<Fault> fault;
  os::Finished finished;
  std::optional<Watch> gentler;  // The watch may have spoilt it, so build again with this.
  Period period;
  double seconds = 0;
  Footprint footprint;  // Its failed steps alone.

  // For a message.
  [[nodiscard]] std::string last_lines() const { return finished.last_lines(20); }
};

// Runs the build command in one side's tree, and keeps its output in the job's log, and its links
// beside that.
BuildResult run_build(const config::Build& build, const BuildJob& job, Isolation& isolation,
                      os::Host& host, Progress& progress);

}  // namespace perfgate::workspace
