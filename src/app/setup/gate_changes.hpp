#pragma once

#include "app/setup/committed_config.hpp"
#include "app/setup/setup.hpp"

namespace perfgate::app {

struct Review {
  policy::Policy policy;  // To enforce.
  policy::Selection selection;
  Remarks remarks;  // How the policy and the benchmarks differ from base's.
};

// Keeps a change from quietly loosening its own gate.
Review review_gate_changes(const Sides<CommittedConfig>& configs, const MeasuringRequest& request,
                           Side policy_from, const Setup& setup);

}  // namespace perfgate::app
