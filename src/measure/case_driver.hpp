#pragma once

#include <memory>
#include <optional>
#include <string>

#include "measure/harness.hpp"
#include "measure/runner.hpp"
#include "workspace/stamp.hpp"

namespace perfgate::measure {

// What the cases of one `harness` benchmark share.
struct HarnessProgram {
  const Harness* harness = nullptr;
  Sides<Listing> listings;
  std::optional<Fault> base_fault;  // Base could not be built, set up or listed.
  workspace::Period setups;
  double startup_seconds = 0;  // Of its quickest launch.
};

// Has both sides run one case of a harness, at one length.
struct CaseDriver {
  std::shared_ptr<const HarnessProgram> program;
  Sides<std::string> names;  // Empty for a side that lacks the case.

  // Takes a launch of each side, if need be, to settle the length, and leaves the runners set to
  // it. Returns a note on that length. A side that fails is left for its first real run to report.
  std::string calibrate(const config::Benchmark& benchmark, Sides<Runner>& runners) const;

  [[nodiscard]] bool can_fix_iterations() const;

 private:
  void aim(const config::Benchmark& benchmark, Sides<Runner>& runners, Length length) const;
};

}  // namespace perfgate::measure
