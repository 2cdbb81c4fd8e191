#pragma once

#include "core/comparison.hpp"
#include "gate/committed_config.hpp"
#include "gate/setup.hpp"

namespace perfgate::gate {

// Keeps a change from quietly loosening its own gate. Says in `comparison` how the policy and the
// benchmarks differ from base's, and under --policy-from base puts base's policy in `setup`.
void review_gate_changes(const Sides<CommittedConfig>& configs, const Request& request,
                         Setup& setup, Comparison& comparison);

}  // namespace perfgate::gate
