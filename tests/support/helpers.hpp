#pragma once

#include <functional>
#include <optional>
#include <string>

#include "config/plan.hpp"
#include "policy/policy.hpp"
#include "util/files.hpp"

namespace perfgate::testing {

// The cause and fix of the Error that `action` throws; "no error" if it throws none.
std::string error_of(const std::function<void()>& action);

// Throws Error, which calls the file `name`.
config::Plan plan_of(const std::string& text, const std::string& name = "perfgate.toml");

// The policy of a project whose [policy] table holds `keys`.
policy::Policy policy_with(const std::string& keys);

// A folder of reference material that is not in the repository: $PERFGATE_SHARED/NAME, else
// ../shared/NAME.
fs::path reference_path(const std::string& name);
// That folder. If it is missing, the test is marked as skipped.
std::optional<fs::path> reference_folder(const std::string& name);

}  // namespace perfgate::testing
