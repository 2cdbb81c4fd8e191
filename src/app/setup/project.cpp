
#include <algorithm>

#include "app/ci/environment.hpp"
#include "app/setup/setup.hpp"
#include "os/process/run.hpp"
#include "util/glob.hpp"
#include "util/regex.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"
#include "workspace/footprint/variables.hpp"

namespace perfgate::app {
namespace {

// Shorter values, such as "1", turn up in other variables by chance.
constexpr std::size_t shortest_traceable = 12;

bool is_secret(const std::string& name) {
  static const RE2 of_a_forge(
      "(GITHUB|GH|GITLAB|ACTIONS|INPUT|CI)_(.*[_-])?TOKEN|ACTIONS_ID_TOKEN_.*|CI_JOB_JWT.*|"
      "CI_.*_PASSWORD|CI_REPOSITORY_URL|GIT_PASSWORD|JENKINS_SECRET");
  static const RE2 of_a_job("(?i)(.*[_-])?TOKEN");
  return RE2::FullMatch(name, of_a_forge) || (in_ci() && RE2::FullMatch(name, of_a_job));
}

bool steers_the_job(const std::string& name) {
  static const RE2 files("GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)");
  return RE2::FullMatch(name, files);
}

// Returns the variables' names. A glob such as GITHUB_* also matches what only describes the job,
// and * says nothing of any variable.
std::string mask_what_is_passed(const std::vector<std::string>& pass_env,
                                const Environment& environment) {
  std::vector<std::string> names;
  for (const auto& [name, value] : environment) {
    for (const std::string& glob : pass_env) {
      const bool is_named = glob == name;
      if (!is_named &&
          (glob == "*" || !name_matches(glob, name) || !workspace::is_in_every_key(name)))
        continue;
      add_secret(name, value, is_named ? Masking::everywhere : Masking::in_output);
      add_once(names, name);
    }
  }
  return join(names, " ");
}

// perfgate's own environment, without tokens and without the files that steer a GitHub job.
Environment environment_for_commands(const std::vector<std::string>& pass_env, Progress& progress) {
  const auto is_passed = [&](const std::string& name) {
    return std::ranges::any_of(pass_env,
                               [&](const std::string& glob) { return name_matches(glob, name); });
  };
  Environment environment = os::inherited_environment();
  std::vector<std::string> secrets;
  for (const auto& [name, value] : environment) {
    if (is_secret(name) && !is_passed(name) && value.size() >= shortest_traceable) {
      secrets.push_back(value);
    }
  }

  std::vector<std::string> withheld;
  std::erase_if(environment, [&](const auto& variable) {
    const auto is_in_it = [&](const std::string& secret) {
      return variable.second.find(secret) != std::string::npos;
    };
    if (is_passed(variable.first)) return false;
    const bool secret = is_secret(variable.first) || std::ranges::any_of(secrets, is_in_it);
    if (secret) withheld.push_back(variable.first);
    return secret || steers_the_job(variable.first);
  });
  if (!withheld.empty()) {
    progress.step("not passed to builds and benchmarks (see --pass-env): " + join(withheld, ", "));
  }
  if (const std::string names = mask_what_is_passed(pass_env, environment); !names.empty())
    environment[list_of_secret_names] = names;
  return environment;
}

// cargo's config may keep what it compiles outside the project. Once a variable names that folder,
// each side is given one of its own in its place.
void name_cargos_build_folder(const config::Plan& plan, workspace::Project& project) {
  std::set<fs::path> folders{""};
  for (const config::Benchmark& benchmark : plan.benchmarks)
    folders.insert(benchmark.kind->working_folder());
  for (const fs::path& each : folders) {
    const fs::path folder = project.checkout / project.folder / each;
    if (!fs::exists(folder / "Cargo.toml")) continue;
    static const ByteRegex named(R"re("target_directory":"([^"]*)","build_directory":"([^"]*)")re");
    const os::Finished asked =
        os::run({.arguments = {"cargo", "metadata", "--no-deps", "--offline", "--format-version=1"},
                 .directory = folder,
                 .environment = project.environment});
    std::string target;
    std::string build;
    if (RE2::PartialMatch(asked.tail, named, &target, &build) && !path_within(build, target) &&
        !path_within(build, project.checkout))
      project.environment["CARGO_BUILD_BUILD_DIR"] = build;
  }
}

}  // namespace

fs::path folder_of(const config::Plan& plan, const fs::path& root) {
  const fs::path folder = plan.file.empty() ? fs::current_path() : plan.file.parent_path();
  const fs::path inside = path_within(folder, root).value_or(".");
  return inside == "." ? fs::path() : inside;
}

workspace::Project project_of(const config::Plan& plan, const fs::path& root,
                              const std::vector<std::string>& pass_env, Progress& progress) {
  workspace::Project project{root, folder_of(plan, root), plan.build,
                             environment_for_commands(pass_env, progress)};
  name_cargos_build_folder(plan, project);
  return project;
}

}  // namespace perfgate::app
