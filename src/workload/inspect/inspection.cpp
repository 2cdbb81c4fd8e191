#include "workload/inspect/inspection.hpp"

#include <fmt/format.h>

#include "util/text.hpp"

namespace perfgate::workload {

std::vector<std::string> steer_imports(const Sides<Run>& runs, Sides<Runner>& runners,
                                       const workspace::Workspace& workspace) {
  std::set<fs::path> roots;
  for (const Side side : both_sides) {
    const auto& use = runs[side].file_use;
    if (use) roots.merge(foreign_import_roots(side, *use, workspace));
  }
  std::vector<std::string> notes;
  for (const fs::path& root : roots) {
    for (const Side side : both_sides) runners[side].import_first_from(root);
    notes.push_back(
        fmt::format("Python found the project's code outside the side's own tree, as "
                    "after 'pip install -e', so each side's own {} was put on PYTHONPATH.",
                    root.empty() ? "top folder" : quote(root.string())));
  }
  return notes;
}

Provenance inspect(const std::string& benchmark, Side side, const Run& run,
                   const workspace::Workspace& workspace, workspace::Period setups) {
  Provenance found;
  if (run.file_use) {
    found = check_provenance(benchmark, side, *run.file_use, workspace, setups);
  } else {
    found.warnings.push_back(fmt::format(
        "perfgate could not watch which files {} uses, so it cannot tell whether both "
        "sides run the same program. That needs Linux 5.5, seccomp, and no setuid program.",
        quote(benchmark)));
  }
  if (run.fault) found.warnings.clear();
  return found;
}

}  // namespace perfgate::workload
