#include "workspace/workspace.hpp"

namespace perfgate::workspace {

Isolation Workspace::isolation(Side side, const Environment& configured) const {
  std::vector<fs::path> built;
  for (const Side each : sides()) {
    if (!trees[each].fault) built.push_back(trees[each].site.tree);
  }
  return {trees[side].site, built, environment, configured};
}

}  // namespace perfgate::workspace
