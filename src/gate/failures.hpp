#pragma once

#include <vector>

#include "gate/base_config.hpp"
#include "measure/suite.hpp"
#include "policy/policy.hpp"

namespace perfgate::gate {

// The series to judge for one benchmark. What fails on base only because it is new loses its
// fault, and so becomes `added`. A failure of the whole benchmark becomes one faulty series, not
// one for each metric.
std::vector<Series> explain_failures(measure::Measured measured, const BaseConfig& base_config,
                                     const policy::Policy& policy);

}  // namespace perfgate::gate
