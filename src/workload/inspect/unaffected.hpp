#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "os/process/file_watch.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// Says whether base has the same as head where a launch went. docs/unaffected.md has the rules.
class TwinTrees {
 public:
  // Whether a launch opens a file by its name, and does not just pick it from a listing.
  using IsNamed = std::function<bool(const fs::path&)>;

  // It must have a base.
  explicit TwinTrees(const workspace::Workspace& workspace);

  // For a path in a side's entry, the other side's. Empty for any other path.
  [[nodiscard]] std::optional<Sides<fs::path>> twins_of(const fs::path& path) const;

  // Apart from their own trees' paths, and as code also from what is for debuggers.
  bool have_the_same_content(const Sides<fs::path>& files, bool as_code);

  // From an ordinary watch. False unless both sides opened the same files in their trees, and none
  // of those rules it out.
  bool may_be_unaffected(const Sides<os::FileUse>& use);

  // From a close watch of head. What changed outside the trees after `since`, a time of the file
  // system, may be a side's own work or a daemon's.
  bool is_unaffected(const os::Reach& reach, std::int64_t since, const IsNamed& is_named);

 private:
  [[nodiscard]] std::string as_on_head(std::string text) const;
  [[nodiscard]] bool compare_content(const Sides<fs::path>& files, bool as_code) const;
  bool are_alike(const Sides<fs::path>& paths, const os::Contact& contact,
                 const std::set<fs::path>& only_searched);
  [[nodiscard]] bool is_shared_and_steady(const fs::path& path, const os::Contact& contact,
                                          std::int64_t since) const;
  bool are_other_picks_alike(const os::Reach& reach, const IsNamed& is_named);
  [[nodiscard]] bool may_have_been_answered(const os::Reach& reach) const;
  [[nodiscard]] bool dates_agree(const os::Reach& reach) const;

  Sides<fs::path> entries_;
  fs::path cache_folder_;
  // By head's path, whether as code, and the sizes and dates of both.
  std::map<std::tuple<fs::path, bool, std::string>, bool> compared_;
};

}  // namespace perfgate::workload
