#include "workspace/workspace.hpp"

#include <algorithm>

#include "workspace/footprint/doubts.hpp"

namespace perfgate::workspace {

Isolation Workspace::isolation(Side side, const Environment& configured) const {
  std::vector<fs::path> built;
  for (const Side each : sides()) {
    if (!trees[each].fault) built.push_back(trees[each].site.tree);
  }
  return {trees[side].site, built, environment, configured};
}

bool Workspace::written_during_a_build(const fs::path& file) const {
  const std::string name = file.filename();
  if (file.parent_path().filename() == "__pycache__" && name.ends_with(".pyc"))
    return written_during_a_build(file.parent_path().parent_path() /
                                  (name.substr(0, name.find('.')) + ".py"));
  const auto saw_it = [&](const Period& period) { return period.saw_change_to(file); };
  return shared_outputs.contains(file) ||
         (std::ranges::any_of(unwatched_builds, saw_it) && may_be_the_program(file) &&
          !belongs_to_the_system(file));
}

}  // namespace perfgate::workspace
