#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "measure/runner.hpp"

namespace perfgate::measure {

using Faults = Sides<std::optional<Fault>>;

// Does what comes before a benchmark's first launch, once for all the benchmarks that share it:
// its `setup`, and compiling the harness of its function.
class Preparation {
 public:
  // Adds to `faults`, and passes over a side that has one. Returns when `setup` ran.
  workspace::Period prepare(const config::Benchmark& benchmark,
                            const workspace::Workspace& workspace, Sides<Runner>& runners,
                            std::array<Side, 2> order, Faults& faults);

 private:
  struct Done {
    Faults faults;
    workspace::Period period;
  };

  // By entry, command, folder and variables: a `setup` that names {file} runs for each.
  std::map<std::tuple<std::string, std::string, fs::path, Environment>, Done> setups_;
  std::map<const config::FunctionHarness*, Faults> harnesses_;
};

}  // namespace perfgate::measure
