#pragma once

#include <optional>

#include "measure/runner.hpp"

namespace perfgate::measure {

// Finds how many {iterations} make a launch last `min_sample_time`, and sets both runners to that
// one count. A side that has a fault is left alone, and one that fails gets its fault. Returns a
// note on the count.
std::string calibrate_iterations(const config::Benchmark& benchmark, Sides<Runner>& runners,
                                 Sides<std::optional<Fault>>& faults);

}  // namespace perfgate::measure
