#pragma once

#include "model/remarks.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// Finds a change to a compiled extension of Python or Node.js, where a launch ran the package
// without that extension.
class UnbuiltExtensions {
 public:
  // `workspace` must outlive this.
  explicit UnbuiltExtensions(const workspace::Workspace& workspace);

  // Of a launch of head. Its cause follows the benchmark's name.
  [[nodiscard]] std::optional<Doubt> doubt_about(const os::FileUse& use) const;

 private:
  const workspace::Workspace& workspace_;
  // A changed file that goes into an extension, by the folder of its project.
  std::map<fs::path, std::string> changes_;
};

}  // namespace perfgate::workload
