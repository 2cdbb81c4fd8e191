#pragma once

#include <memory>

#include "workload/layout/relinker.hpp"
#include "workload/workload.hpp"

namespace perfgate::workload {

// The layouts of one program or shared library, on each side that has it. All the benchmarks of a
// run that use the program share them.
class RelinkedProgram {
 public:
  // A side's path is empty if it has no such file. `workspace` and `host` must outlive this.
  RelinkedProgram(const workspace::Workspace& workspace, Sides<fs::path> files,
                  const LayoutRequest& request, os::Host& host);

  // In the trees.
  [[nodiscard]] const Sides<fs::path>& files() const { return files_; }
  // Where those can be put aside.
  [[nodiscard]] fs::path aside(Side side) const { return folders_[side] / "original"; }

  // Links it if need be, and says where it is. Throws Error as Layouts::during.
  Sides<fs::path> layout(std::size_t number);

 private:
  void link(std::size_t number, const Sides<fs::path>& outputs);
  void link_with(const Sides<std::uint64_t>& seeds, const std::vector<Side>& sides,
                 const Sides<fs::path>& outputs);
  [[nodiscard]] Sides<std::string> scripts_for(const Sides<std::uint64_t>& seeds) const;

  const workspace::Workspace& workspace_;
  os::Host& host_;
  LayoutRequest request_;
  Sides<fs::path> files_;
  Sides<fs::path> folders_;
  Sides<std::optional<Relinker>> relinkers_;
  std::optional<Error> obstacle_;
  std::set<std::size_t> kept_;
  std::uintmax_t kept_bytes_ = 0;
};

// By base's path and head's.
using RelinkedPrograms = std::map<std::pair<fs::path, fs::path>, RelinkedProgram>;

}  // namespace perfgate::workload
