#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "measure/case_driver.hpp"
#include "measure/renames.hpp"

namespace perfgate::measure {

struct PairedCase {
  CaseDriver driver;
  std::vector<Subject> subjects;  // The main metric of each benchmark that it reports.
};

struct HarnessCases {
  std::vector<PairedCase> cases;  // Head's in their order, then those that only base has.
  std::optional<Fault> fault;     // Head's; then there are no cases.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

// Runs the benchmark's `setup`, and has each side's program list what it can run.
HarnessCases find_cases(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
                        const std::function<void()>& on_tick);

}  // namespace perfgate::measure
