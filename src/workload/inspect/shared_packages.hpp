#pragma once

#include "model/remarks.hpp"
#include "workload/inspect/requirements.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// Finds the Python and Node.js packages that a launch takes from outside its tree, though the
// change asks for other versions of them.
class SharedPackages {
 public:
  // `workspace` must outlive this.
  explicit SharedPackages(const workspace::Workspace& workspace);

  // Its cause follows the benchmark's name.
  std::optional<Doubt> doubt_about(const os::FileUse& use, Side side);

  struct Package {
    std::string name;
    fs::path folder;  // That it is installed in.
    std::set<std::string> versions;
    std::set<std::string> modules;  // What code imports it as.
    std::set<std::string> needs;
    bool is_a_harness = false;  // Or a plugin, which a harness loads unasked.
  };

 private:
  using Packages = std::map<std::string, const Package*>;  // By name.

  Packages used_by(const os::FileUse& use, Side side);
  const Sides<Requirement>& requirements_of(const std::string& package);

  const workspace::Workspace& workspace_;
  std::vector<std::string> manifests_;                            // Empty unless some differ.
  std::map<fs::path, std::map<std::string, Package>> installed_;  // By folder, and by name.
  std::map<std::string, Sides<Requirement>> requirements_;
};

}  // namespace perfgate::workload
