#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "core/progress.hpp"
#include "git/metadata.hpp"
#include "workspace/cache.hpp"
#include "workspace/isolation.hpp"
#include "workspace/stamp.hpp"

namespace perfgate::workspace {

struct BuiltTree {
  Site site;
  std::optional<Fault> fault;
  std::map<std::string, std::string> programs;  // Its executable files: path, by file name.
};

struct Project {
  fs::path checkout;
  fs::path folder;  // The config's, relative to the checkout.
  config::Build build;
  Environment environment;  // What commands inherit.
};

// What goes into one side's tree.
struct Contents {
  git::Snapshot files;
  std::vector<git::Store> stores;  // The side's own, whatever an overlay did to the files.
};

// Both sides, exported and built. No other gate can touch them for as long as this lives.
class Workspace {
 public:
  // A failed build is a fault of its tree, not an exception. Base is not built if head fails.
  Workspace(const Cache& cache, const Project& project, const Sides<Contents>& contents,
            Progress& progress);

  [[nodiscard]] const BuiltTree& tree(Side side) const { return trees_[side]; }
  [[nodiscard]] const config::Build& build() const { return project_.build; }
  [[nodiscard]] Isolation isolation(Side side, const Environment& configured) const;
  [[nodiscard]] const fs::path& cache_folder() const { return cache_.builds(); }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  // Whether a file last changed while one of the cache's builds was running.
  [[nodiscard]] bool written_during_a_build(const fs::path& file) const;

  // Records the use, and brings the cache back within its size.
  void finish() const;

 private:
  void acquire_entries(const Sides<std::string>& keys, const std::string& recipe);
  [[nodiscard]] const Entry& entry(Side side) const { return entries_[entry_of_[side]]; }
  // True if the tree is built already. Otherwise it is exported, ready to build.
  bool reuse_or_export(Side side, const std::string& key, const Contents& contents);
  void build_side(Side side, const std::string& key, const git::Snapshot& files);
  void adopt(Side side, const Stamp& stamp);

  const Cache& cache_;
  const Project& project_;
  Progress& progress_;
  std::vector<Entry> entries_;
  Sides<std::size_t> entry_of_{0, 1};
  Sides<BuiltTree> trees_;
  Sides<git::Metadata> metadata_;
  std::optional<double> last_build_seconds_;
  std::vector<Period> builds_;
  std::vector<std::string> notes_;
};

// By the name of the build variant, which is empty where there are none.
using Workspaces = std::map<std::string, Workspace>;

}  // namespace perfgate::workspace
