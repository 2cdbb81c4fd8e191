#include "support/helpers.hpp"

#include <cstdlib>

#include "config/load_plan.hpp"
#include "config/policy/load_policy.hpp"
#include "support/catch.hpp"
#include "util/error.hpp"
#include "workload/kind.hpp"

namespace perfgate::testing {

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.problem().text();
  }
  return "no error";
}

config::Plan plan_of(const std::string& text, const std::string& name) {
  return config::parse_plan(text, name, workload::kinds());
}

policy::Policy policy_with(const std::string& keys) {
  return config::load_policy(plan_of("[policy]\n" + keys).policy, {});
}

fs::path reference_path(const std::string& name) {
  const char* const chosen = std::getenv("PERFGATE_SHARED");
  return fs::path(chosen != nullptr ? chosen : PERFGATE_SOURCE_DIR "/../shared") / name;
}

std::optional<fs::path> reference_folder(const std::string& name) {
  fs::path folder = reference_path(name);
  if (fs::is_directory(folder)) return folder;
  skip("there is no " + folder.string());
  return std::nullopt;
}

}  // namespace perfgate::testing
