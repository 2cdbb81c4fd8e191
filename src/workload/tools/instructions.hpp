#pragma once

#include "workload/program/runner.hpp"

namespace perfgate::workload {

// The instructions that a benchmark executes in user space, from launches of their own: by
// hardware counters where the machine has them, else under Valgrind. If two launches of each side
// agree the count is exact; otherwise there are five, to be judged like any noisy figure.
Series count_instructions(const Subject& subject, std::span<const Side> sides,
                          Sides<Runner>& runners);

}  // namespace perfgate::workload
