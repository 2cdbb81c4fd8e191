#include "workspace/workspace.hpp"

#include <algorithm>

namespace perfgate::workspace {

Isolation Workspace::isolation(Side side, const Environment& configured) const {
  std::vector<fs::path> built;
  for (const Side each : sides()) {
    if (!trees[each].fault) built.push_back(trees[each].site.tree);
  }
  return {trees[side].site, built, environment, configured};
}

bool Workspace::written_during_a_build(const fs::path& file) const {
  return std::any_of(builds.begin(), builds.end(),
                     [&](const Period& period) { return period.saw_change_to(file); });
}

}  // namespace perfgate::workspace
