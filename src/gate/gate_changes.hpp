#pragma once

#include "gate/committed_config.hpp"
#include "gate/setup.hpp"
#include "model/report.hpp"

namespace perfgate::gate {

// Keeps a change from quietly loosening its own gate. Says in `report` how the policy and the
// benchmarks differ from base's, and under --policy-from base puts base's policy in `setup`.
void review_gate_changes(const Sides<CommittedConfig>& configs, const Request& request,
                         Setup& setup, Report& report);

}  // namespace perfgate::gate
