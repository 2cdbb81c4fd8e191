#pragma once

#include "os/host.hpp"
#include "workload/layout/placement.hpp"
#include "workspace/linking/link.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// Links one side's program or shared library again, from the objects that its build used. Errors
// are as those of Layouts::during.
class Relinker {
 public:
  // Finds the link that gives `file` as it is, by running it. Throws Error if there is none.
  // `folder` is its own, to work in.
  Relinker(const workspace::Workspace& workspace, Side side, const fs::path& file, fs::path folder,
           os::Host& host);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  // Go's linker takes no script, and shuffles by the seed.
  [[nodiscard]] os::Launch launch(const std::string& script, std::uint64_t seed,
                                  const fs::path& output) const;
  // Throws Error unless that launch gave another layout.
  void check(const os::Finished& finished, const fs::path& output) const;

 private:
  [[nodiscard]] os::Launch launch_with(std::vector<std::string> options,
                                       const fs::path& output) const;
  void reproduce(const std::string& image, os::Host& host);
  void check_success(const os::Finished& finished) const;

  std::string name_;  // In messages.
  fs::path folder_;
  Environment environment_;
  double timeout_;
  workspace::LinkerRun link_;
  Shape shape_;
};

}  // namespace perfgate::workload
