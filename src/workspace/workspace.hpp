#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "model/remarks.hpp"
#include "workspace/isolation.hpp"
#include "workspace/stamp.hpp"

namespace perfgate::workspace {

struct BuiltTree {
  Site site;
  std::optional<Fault> fault;
  std::map<std::string, std::string> programs;  // Its executable files: path, by file name.
  std::string key;                              // As in its stamp.
};

// The sides as they were built, and all else that measuring has to know of them.
struct Workspace {
  bool has_base = true;  // If not, base's tree is empty and means nothing.
  Sides<BuiltTree> trees;
  config::Build build;
  Environment environment;  // What commands inherit.
  fs::path cache_folder;
  bool is_a_trial = false;  // As in Project, like the next two.
  bool base_may_fail = false;
  bool base_may_hang = false;
  Paths differing;       // The exported files that only one side has, or that differ.
  Paths manifests;       // Of either side.
  Paths shared_outputs;  // Outside the trees, and perhaps one side's code.
  std::vector<Period> unwatched_builds;  // Of these two, those whose outputs are not known.
  std::vector<Doubt> doubts;             // Of the two builds. Each benchmark raises them.

  [[nodiscard]] std::span<const Side> sides() const { return sides_of(has_base); }
  [[nodiscard]] const BuiltTree& tree(Side side) const { return trees[side]; }
  [[nodiscard]] Isolation isolation(Side side, const Environment& configured) const;
};

// By the name of the build variant, which is empty where there are none.
using Workspaces = std::map<std::string, Workspace>;

}  // namespace perfgate::workspace
