#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "os/process/file_watch.hpp"
#include "workspace/workspace.hpp"

// Did a side measure its own code? Judged from the files that it used.
namespace perfgate::workload {

struct Provenance {
  std::optional<Fault> fault;  // It used another commit's build.
  std::vector<std::string> warnings;
};

// `setups` is when the benchmark's `setup` ran, on both sides.
Provenance check_provenance(const std::string& benchmark, Side side, const os::FileUse& use,
                            const workspace::Workspace& workspace, workspace::Period setups);

// A note if what ran from the two trees is the same, byte for byte.
std::optional<std::string> note_if_identical(const Sides<os::FileUse>& use,
                                             const workspace::Workspace& workspace);

// False if either cannot be read.
bool same_bytes(const fs::path& one, const fs::path& two);

// Whether a launch changed a file that the other side can reach too.
bool overwrites_a_shared_file(const os::FileUse& use, const workspace::Site& site);

// A warning if a side read its own version of an input that both were to share.
std::optional<std::string> warn_of_own_input(const os::FileUse& use, const workspace::Site& site);

// The folders, relative to a tree, of Python packages that were imported from the checkout or from
// another commit's tree, as happens after `pip install -e`.
std::set<fs::path> foreign_import_roots(Side side, const os::FileUse& use,
                                        const workspace::Workspace& workspace);

}  // namespace perfgate::workload
