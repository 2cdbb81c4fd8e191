#pragma once

#include "workload/program/runner.hpp"

namespace perfgate::workload {

// Finds how many {iterations} make a launch last `min_sample_time`, and sets both of the workload's
// runners to that one count. A side that fails gets its fault. Returns a note on the count.
std::string calibrate_iterations(const Task& task, Workload& workload, Sides<Runner>& runners);

}  // namespace perfgate::workload
