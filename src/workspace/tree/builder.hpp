#pragma once

#include "git/export/metadata.hpp"
#include "workspace/build.hpp"
#include "workspace/cache.hpp"
#include "workspace/project.hpp"
#include "workspace/tree/links.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workspace {

// What the builds of the two sides have in common.
struct Workshop {
  const Project& project;
  os::Host& host;
  Progress& progress;
  Paths differing;  // The files that differ between the sides.
  Toolchain toolchain;
  Watch watch = Watch::files_and_shells;
  std::optional<double> last_build_seconds;
  std::vector<std::string> notes;
};

// Differs from one process of perfgate to the next.
const std::string& this_run();

// Brings one entry of the cache to one side's build.
class Builder {
 public:
  // Takes the build that is there, if it is good for `key`. All that it is given must outlive it.
  Builder(Workshop& shop, Side side, const Entry& entry, const Contents& contents, std::string key,
          Links links);

  [[nodiscard]] bool is_built() const { return is_built_; }
  // Null unless it is built.
  [[nodiscard]] const Footprint* footprint() const;
  [[nodiscard]] const BuiltTree& tree() const { return tree_; }
  // When it was built, if its files were not watched.
  [[nodiscard]] std::optional<Period> unwatched_period() const;
  // Whether the files that differ between the sides were the newer ones in its build.
  [[nodiscard]] bool was_dated_for_this_pair() const;

  // Gives up the build, and says why: `reason` follows "as".
  void discard(const std::string& reason, bool starts_clean);
  // Exports the files. `generated` are those that the build must make again.
  void prepare(const Paths& generated);
  // A clean build starts with the dependencies that `lender` has compiled, if that is built.
  void build(const Builder* lender = nullptr);

 private:
  [[nodiscard]] std::optional<std::string> outside_change() const;
  void export_tree();
  void borrow_from(const Builder& lender);
  BuildResult attempt();
  // Changes what needs changing, if the build is to be tried again.
  std::optional<std::string> reason_to_try_again(const BuildResult& result);
  [[nodiscard]] Footprint footprint_of(const BuildResult& result, const Stamp& built) const;
  void adopt(Stamp stamp);

  Workshop& shop_;
  Side side_;
  const Entry& entry_;
  const Contents& contents_;
  std::string key_;
  Links links_;
  BuiltTree tree_;
  std::optional<Stamp> stamp_;  // Of the last build that the tree holds, for this key or another.
  bool is_built_ = false;
  Dates dates_;
  std::string failed_generation_;
  bool was_hindered_ = false;
  Stamp exported_;
  Marks borrowed_inputs_;  // What went into the lender's build from outside the trees.
  git::Metadata metadata_;
  bool asked_git_ = false;
};

}  // namespace perfgate::workspace
