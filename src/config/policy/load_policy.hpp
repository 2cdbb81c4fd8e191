#pragma once

#include <functional>
#include <optional>
#include <string>

#include "config/plan.hpp"
#include "policy/policy.hpp"

namespace perfgate::config {

struct PolicyFlags {
  std::string policy;  // A built-in name or a file; it replaces the project's `extends`.
  std::optional<double> threshold;
};

// The text of a policy file, or nothing if there is no such file.
using PolicyReader = std::function<std::optional<std::string>(const fs::path&)>;

std::optional<std::string> read_policy_file(const fs::path& file);

// Stacks, weakest first: the default policy, the one extended, the project's, the flags.
policy::Policy load_policy(const ProjectPolicy& project, const PolicyFlags& flags,
                           const PolicyReader& read = read_policy_file);

// The setting that has this `key` and `value`. Throws Error if there can be none.
policy::Setting make_setting(const std::string& key, const std::string& value);

std::vector<std::string> built_in_policies();

}  // namespace perfgate::config
