#pragma once

#include "workspace/trace/changed_files.hpp"

// Did a side get its own code? One table of rules asks that of builds and of benchmarks.
namespace perfgate::workspace {

// When a benchmark's `setup` ran.
struct SetupTimes {
  Period both;
  Period last;  // On the side that went second, if there is one.
};

// The files that one side's build, or one launch of a benchmark, was seen to use.
struct Trace {
  Side side{};
  std::string subject;                     // Of a sentence about it.
  const Footprint* build = nullptr;        // Null for a launch, as is the next.
  const Footprint* other_build = nullptr;  // Also null if the other side was not built.
  std::map<fs::path, os::Use> own;         // In its tree, by relative path.
  std::map<fs::path, os::Use> outside;     // Outside its side's folder in the cache.
  bool runs_own_code = false;              // From anywhere inside that folder.
  SetupTimes setups;

  static Trace of_a_build(Side side, const Footprint& own, const Footprint* other);
  static Trace of_a_launch(Side side, const Site& site, const std::string& benchmark,
                           const os::FileUse& use, const SetupTimes& setups);

  [[nodiscard]] bool is_a_build() const { return build != nullptr; }
  // A changed file that the other side's build opened, and this one did not.
  [[nodiscard]] std::optional<std::string> skipped_source(const Workspace& workspace) const;
};

struct Finding {
  Doubt doubt;
  fs::path file;  // The outside one that it is about, if any.
  fs::path own;   // The file of the tree that this seems to stand in for, if any.
};

std::vector<Finding> findings_in(const Trace& trace, const Workspace& workspace,
                                 const ChangedFiles& changed);
// The first firm one and the first weak one of each kind, which are enough to act on.
std::vector<Doubt> doubts_of(const std::vector<Finding>& findings);

inline constexpr const char* keep_it_inside =
    "have the build write inside its own tree, by a relative path";

}  // namespace perfgate::workspace
