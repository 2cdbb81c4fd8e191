#pragma once

#include "workload/harness/harness_program.hpp"

namespace perfgate::workload {

bool is_cargo_bench(const Command& command);
// With nothing that would be lost when perfgate runs the programs itself.
bool is_plain_cargo_bench(const Command& command);

// Has the task's `cargo bench` build its programs on each side. One for each bench target that uses
// Criterion on either.
std::vector<HarnessProgram> build_cargo_targets(const Task& task);

}  // namespace perfgate::workload
