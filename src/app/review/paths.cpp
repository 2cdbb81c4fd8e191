#include "app/review/paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "policy/difference.hpp"
#include "workspace/tree/dates.hpp"

namespace perfgate::app {
namespace {

// Answers for globs that are written in the config's folder.
class ChangedPaths {
 public:
  ChangedPaths(const Sides<CommittedConfig>& configs, fs::path folder)
      : configs_(configs),
        folder_(std::move(folder)),
        differing_(workspace::differences(configs.base.files(), configs.head.files())) {
    for (const Side side : both_sides) {
      for (const auto& [path, target] : git::link_targets(configs[side].files()))
        links_.emplace(path, (fs::path(path).parent_path() / target).lexically_normal());
    }
  }

  struct Answer {
    bool has_files = false;
    bool is_touched = false;
  };

  Answer of(const std::string& written) {
    const auto [known, is_new] = answers_.try_emplace(written);
    Answer& answer = known->second;
    if (!is_new) return answer;
    for (const std::string& glob : through_links(glob_under(folder_, written))) {
      const auto matches = [&](const std::string& path) { return path_matches(glob, path); };
      answer.is_touched = answer.is_touched || std::ranges::any_of(differing_, matches);
      answer.has_files = answer.has_files ||
                         std::ranges::any_of(configs_.head.files(),
                                             [&](const auto& file) { return matches(file.first); });
    }
    return answer;
  }

 private:
  // With the links that it leads through or finds, and all that those lead to.
  [[nodiscard]] std::vector<std::string> through_links(const std::string& glob) const {
    std::vector globs{glob};
    std::set<const void*> followed;
    for (std::size_t i = 0; i < globs.size(); ++i) {
      for (const auto& link : links_) {
        const auto& [path, target] = link;
        const bool is_inside = globs[i].starts_with(path + "/");
        if ((!is_inside && !path_matches(globs[i], path)) || !followed.insert(&link).second)
          continue;
        globs.push_back(glob_under(target, is_inside ? globs[i].substr(path.size() + 1) : "."));
        globs.push_back(glob_for(path));
      }
    }
    return globs;
  }

  const Sides<CommittedConfig>& configs_;
  fs::path folder_;
  workspace::Paths differing_;
  std::set<std::pair<std::string, fs::path>> links_;  // Each with its target, from the top.
  std::map<std::string, Answer> answers_;
};

bool changes_the_gate(const Sides<CommittedConfig>& configs, const config::PolicyFlags& flags) {
  try {
    return configs.base.text() != configs.head.text() ||
           !policy::differences(configs.base.policy(flags), configs.head.policy(flags)).empty();
  } catch (const Error&) {
    return true;
  }
}

// A glob that finds nothing may be a misspelling of the folder that has changed.
bool may_be_touched(const config::Benchmark& benchmark, ChangedPaths& changed, Remarks& remarks) {
  std::vector<std::string> stale = benchmark.paths;
  std::erase_if(stale, [&](const std::string& glob) { return changed.of(glob).has_files; });
  if (stale.size() == benchmark.paths.size()) {
    throw Error(fmt::format("the 'paths' of {} match no file, so it would never be measured",
                            quote(benchmark.table_name())),
                R"(give globs relative to perfgate.toml, such as "src/**")");
  }
  if (!stale.empty() && std::ranges::count(benchmark.allowed, WarningKind::stale_paths) == 0) {
    remarks.warn({WarningKind::stale_paths,
                  fmt::format("In the 'paths' of {}, {} matches no file. Until that is corrected, "
                              "it is measured for every change.",
                              quote(benchmark.table_name()), quote(stale.front()))});
    return true;
  }
  const auto is_touched = [&](const std::string& glob) { return changed.of(glob).is_touched; };
  return std::ranges::any_of(benchmark.paths, is_touched) ||
         (benchmark.files && std::ranges::any_of(benchmark.files->globs, is_touched));
}

}  // namespace

std::set<std::string> find_untouched(const Sides<CommittedConfig>& configs, const Setup& setup,
                                     const config::PolicyFlags& flags, const fs::path& folder,
                                     Remarks& remarks) {
  std::optional<ChangedPaths> changed;
  std::set<std::string> untouched;
  for (const config::Benchmark& benchmark : setup.plan.benchmarks) {
    if (benchmark.paths.empty()) continue;
    if (!changed) changed.emplace(configs, folder);
    if (!may_be_touched(benchmark, *changed, remarks)) untouched.insert(benchmark.name);
  }
  if (untouched.empty() || !changes_the_gate(configs, flags)) return untouched;
  remarks.notices.emplace_back("The change alters the gate's config, so 'paths' spares nothing.");
  return {};
}

}  // namespace perfgate::app
