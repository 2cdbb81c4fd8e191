#pragma once

#include "workload/program/runner.hpp"

// Launches of a benchmark under a counter or a profiler.
namespace perfgate::workload {

// The instructions that a benchmark executes in user space, from launches of their own: by
// hardware counters where the machine has them, else under Valgrind. If two launches of each side
// agree the count is exact; otherwise there are five, to be judged like any noisy figure.
Series count_instructions(const Subject& subject, std::span<const Side> sides,
                          Sides<Runner>& runners);

// Profiles both sides with perf, or failing that with callgrind.
Recording record_profiles(Sides<Runner>& runners, const Conduct& conduct);

// Has the launch run under "cachegrind" or "callgrind". Returns a new folder in `scratch`, which
// gets a file for each process.
fs::path put_under_valgrind(os::Launch& launch, const std::string& tool, const fs::path& scratch);

// Throws Error if a program, which runs well by itself, died there of an illegal instruction.
void check_valgrind_could_run(const os::Finished& finished);

}  // namespace perfgate::workload
