#pragma once

#include <string>
#include <vector>

#include "workload/inspect/provenance.hpp"
#include "workload/program/runner.hpp"

// A benchmark's first pair is watched, to see whose files each side really uses.
namespace perfgate::workload {

// Where Python took the project's code from outside a side's tree, has both sides look in their
// own first. Returns a note for each such folder; the pair must then be run again.
std::vector<std::string> steer_imports(const Sides<Run>& runs, Sides<Runner>& runners,
                                       const workspace::Workspace& workspace);

// What one side's watched launch shows.
Provenance inspect(const std::string& benchmark, Side side, const Run& run,
                   const workspace::Workspace& workspace, workspace::Period setups);

}  // namespace perfgate::workload
