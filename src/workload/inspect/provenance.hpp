#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "workload/inspect/shared_packages.hpp"
#include "workload/inspect/unbuilt_extension.hpp"
#include "workspace/trace/trace.hpp"

// Did a side measure its own code? Judged from the files that it used.
namespace perfgate::workload {

// A folder of each side's tree, to be put first in a variable such as PYTHONPATH.
struct Steering {
  std::string variable;
  fs::path folder;
  WarningKind avoids{};
  bool has_extension = false;  // Of Python. It sorts last, and so ends up before the bare sources.

  bool operator<(const Steering& other) const {
    return std::tie(has_extension, variable, folder, avoids) <
           std::tie(other.has_extension, other.variable, other.folder, other.avoids);
  }
};

struct Provenance {
  std::vector<Doubt> doubts;    // At most a firm and a weak one of each kind.
  std::set<Steering> steering;  // What may lead the side to its own copies.
};

// What a change has altered, for the checks of each launch. `workspace` must outlive it.
struct Changes {
  explicit Changes(const workspace::Workspace& workspace)
      : files(workspace, workspace::ChangedFiles::Scope::built),
        packages(workspace),
        extensions(workspace) {}

  workspace::ChangedFiles files;
  SharedPackages packages;
  UnbuiltExtensions extensions;
};

Provenance check_provenance(const std::string& benchmark, Side side, const os::FileUse& use,
                            const workspace::Workspace& workspace, Changes& changes,
                            const workspace::SetupTimes& setups);

// A note if what ran from the two trees is the same, byte for byte.
std::optional<std::string> note_if_identical(const Sides<os::FileUse>& use,
                                             const workspace::Workspace& workspace);

// Whether a launch changed a file that the other side can reach too.
// A temporary file does not count, if it is gone and the other side's had another name.
bool overwrites_a_shared_file(const os::FileUse& use, const workspace::Site& site,
                              const os::FileUse& other_sides);

// Whether it changed no file but that one.
bool writes_only(const os::FileUse& use, const fs::path& results);

// A warning if a side read its own version of an input that both were to share.
std::optional<Warning> warn_of_own_input(const os::FileUse& use, const workspace::Site& site);

}  // namespace perfgate::workload
