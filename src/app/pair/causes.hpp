#pragma once

#include "app/pair/locations.hpp"
#include "execute/executor.hpp"
#include "model/report.hpp"

// Says why results regressed. Nothing here changes a verdict.
namespace perfgate::app {

// Explains each regressed benchmark that reported profiles itself, and with a `profiler`, the rest
// too. `sources` has the benchmark of each result.
void add_causes(std::vector<Result>& results, const std::vector<const Measured*>& sources,
                const Measurements& measurements, execute::Executor* profiler,
                const BothSnapshots& files, Progress& progress);

// The same for results that all come from these profiles.
void add_causes(std::vector<Result>& results, const Profiles& profiles);

}  // namespace perfgate::app
