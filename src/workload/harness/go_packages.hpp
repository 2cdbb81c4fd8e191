#pragma once

#include "workload/harness/harness_program.hpp"

namespace perfgate::workload {

// Builds a test program for each Go package that has benchmarks on either side, and may be picked.
// Their cases are not listed yet.
std::vector<HarnessProgram> build_go_packages(const Task& task,
                                              const std::vector<std::string>& patterns);

}  // namespace perfgate::workload
