#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/export/metadata.hpp"
#include "os/host.hpp"
#include "util/progress.hpp"
#include "workspace/cache.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workspace {

struct Project {
  fs::path checkout;
  fs::path folder;  // The config's, relative to the checkout.
  config::Build build;
  Environment environment;  // What commands inherit.
  bool resumes = false;     // A killed gate's jobs may be running in the trees: leave those be.
  bool has_base = true;     // If not, head is built alone.
};

// What goes into one side's tree.
struct Contents {
  git::Snapshot files;
  std::vector<git::Store> stores;  // The side's own, whatever an overlay did to the files.
};

// Exports and builds the sides. No other gate can touch them for as long as this lives.
class Lease {
 public:
  // A failed build is a fault of its tree, not an exception. Base is not built if head fails.
  Lease(const Cache& cache, const Project& project, const Sides<Contents>& contents, os::Host& host,
        Progress& progress);

  [[nodiscard]] Workspace workspace() const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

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
  os::Host& host_;
  Progress& progress_;
  std::vector<Entry> entries_;
  Sides<std::size_t> entry_of_{0, 1};
  Sides<BuiltTree> trees_;
  Sides<git::Metadata> metadata_;
  std::optional<double> last_build_seconds_;
  std::vector<std::string> notes_;
};

}  // namespace perfgate::workspace
