#pragma once

#include <memory>

#include "workload/harness/harness.hpp"

// Which cases the two sides' programs have, and how they pair up.
namespace perfgate::workload {

// What the cases of one `harness` benchmark share.
struct HarnessProgram {
  const Harness* harness = nullptr;
  Sides<Listing> listings;
  Faults faults;               // A side could not be built, set up or listed.
  double startup_seconds = 0;  // Of its quickest launch.
  std::vector<std::string> warnings;
};

// Runs the benchmark's `setup`, and has each side's program list what it can run. With no
// `harness`, the program is asked.
HarnessProgram list_cases(const Task& task, const Harness* harness);

struct PairedCase {
  Sides<std::string> names;       // Empty for a side that lacks the case.
  std::vector<Subject> subjects;  // The main metric of each benchmark that it reports.
};

// Head's in their order, then those that only base has.
std::vector<PairedCase> pair_cases(const HarnessProgram& program,
                                   const config::Benchmark& benchmark);

}  // namespace perfgate::workload
