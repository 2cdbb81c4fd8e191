#pragma once

#include "git/snapshot.hpp"
#include "util/progress.hpp"
#include "workspace/isolation.hpp"

namespace perfgate::workspace {

// Where a side's copies of shared inputs are, from the top of its tree.
inline constexpr std::string_view inputs_folder = "../tmp/.inputs";

// Writes `inputs` to inputs_folder/`name`. All else of the side's tree but `stale` is linked around
// them, so that an input's relative paths lead to the side's own code. `origin` is the tree of the
// side that they are taken from.
void place_inputs(const git::Snapshot& inputs, const git::Snapshot& stale, const std::string& name,
                  const fs::path& origin, const Site& site, Progress& progress);

}  // namespace perfgate::workspace
