#pragma once

#include "os/host.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// Makes benchmark programs of perfgate's own in a built tree, as the build itself would have.
class Compiler {
 public:
  // Both references must outlive this.
  Compiler(const workspace::Workspace& workspace, Side side, os::Host& host)
      : workspace_(workspace), side_(side), host_(host) {}

  // With the build's variables and its timeout.
  [[nodiscard]] os::Launch as_in_the_build(os::Launch launch) const;

  // Empty on success. Otherwise the cause is how it ended, and the detail has the start of what it
  // printed. With `notes_links`, the program can be relinked later.
  [[nodiscard]] std::optional<Problem> run(os::Launch launch, bool notes_links = true) const;

 private:
  const workspace::Workspace& workspace_;
  Side side_;
  os::Host& host_;
};

}  // namespace perfgate::workload
