#pragma once

#include "model/remarks.hpp"
#include "workload/inspect/requirements.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// Finds a Python or Node.js package of which a launch has the same copy on both sides, though the
// change asks for another version.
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
    bool is_a_harness = false;  // Or a tool that is loaded unasked, such as a plugin.
    bool is_local = false;      // It was installed from a folder.
  };

 private:
  using Packages = std::map<std::string, const Package*>;  // By name.

  Packages used_by(const os::FileUse& use, const fs::path& tree);
  const Sides<Requirement>& requirements_of(const std::string& package,
                                            const std::vector<std::string>& manifests);
  Package installed_at(const fs::path& folder, const std::string& name);

  const workspace::Workspace& workspace_;
  std::vector<std::string> manifests_;                            // Empty unless some differ.
  std::map<fs::path, std::map<std::string, Package>> installed_;  // By folder, and by name.
  // By the package, and by the manifests that were read.
  std::map<std::pair<std::string, std::vector<std::string>>, Sides<Requirement>> requirements_;
};

}  // namespace perfgate::workload
