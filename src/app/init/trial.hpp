#pragma once

#include "app/init/starter.hpp"
#include "app/request.hpp"
#include "app/session.hpp"
#include "workspace/lease.hpp"

namespace perfgate::app {

// Builds and runs drafts of a config on the working tree, by the code that `compare` uses for head.
class Trial {
 public:
  // Both must outlive this.
  Trial(const MeasuringRequest& request, Session& session);

  [[nodiscard]] const git::Snapshot& files() const { return contents_.head.files; }

  // Calls `use` with the part's built tree, or the fault of its build.
  void build(const Starter::Part& part,
             const std::function<void(const workspace::Workspace&)>& use);
  // The results of the parts' benchmarks, each from the fewest launches that make every check.
  Report run(const std::vector<Starter::Part>& parts);

 private:
  const MeasuringRequest& request_;
  Session& session_;
  fs::path root_;
  Sides<workspace::Contents> contents_;
};

}  // namespace perfgate::app
