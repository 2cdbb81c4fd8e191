#pragma once

#include "app/setup/committed_config.hpp"
#include "app/setup/setup.hpp"

namespace perfgate::app {

struct Review {
  Remarks remarks;                 // How the policy and the benchmarks differ from base's.
  std::optional<Problem> refusal;  // Set if one of those warnings is fatal.
  Side policy_from = Side::head;   // Whose policy is enforced.
};

struct ReviewTerms {
  const MeasuringRequest& request;
  std::optional<Side> policy_from;
  std::vector<policy::Acceptance> accepted;  // By flags, and never by the change itself.
  fs::path folder;                           // The config's.
};

// For a run that uses the overlay of `now`.
std::vector<Warning> warnings_of_overlay(const config::Build& before, const config::Build& now);

// Keeps a change from quietly loosening its own gate. It leaves in `setup` the policy and the
// selection to enforce, and the benchmarks that `paths` spare.
Review review_change(const Sides<CommittedConfig>& configs, const ReviewTerms& terms, Setup& setup);

}  // namespace perfgate::app
