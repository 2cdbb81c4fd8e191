#pragma once

#include "policy/policy.hpp"
#include "schedule/options.hpp"
#include "workload/kind.hpp"

namespace perfgate::schedule {

// Measures each item until its verdict is known or its time is up. After an interrupt it returns
// those that were finished.
Measurements measure(const std::vector<workload::Item>& items, bool has_base,
                     const policy::Policy& policy, const Options& options, os::Host& host,
                     Progress& progress);

}  // namespace perfgate::schedule
