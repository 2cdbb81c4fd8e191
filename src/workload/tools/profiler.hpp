#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workload/program/runner.hpp"

namespace perfgate::workload {

// Profiles both sides with perf, or failing that with callgrind.
Recording record_profiles(Sides<Runner>& runners, const Conduct& conduct);

}  // namespace perfgate::workload
