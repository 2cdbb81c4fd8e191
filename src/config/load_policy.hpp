#pragma once

#include <optional>
#include <string>

#include "config/plan.hpp"
#include "policy/policy.hpp"

namespace perfgate::config {

struct PolicyFlags {
  std::string policy;  // A built-in name or a file; it replaces the project's `extends`.
  std::optional<double> threshold;
};

// Stacks, weakest first: the default policy, the one extended, the project's, the flags.
policy::Policy load_policy(const ProjectPolicy& project, const PolicyFlags& flags);

}  // namespace perfgate::config
