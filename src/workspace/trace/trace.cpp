#include "workspace/trace/trace.hpp"

#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {

Trace Trace::of_a_build(Side side, const Footprint& own, const Footprint* other) {
  Trace trace{side, "the build of " + name_of(side), &own, other};
  for (const auto& [path, readers] : own.sources) trace.own.emplace(path, os::Use::read);
  for (const auto& [file, mark] : own.read) trace.outside.emplace(file, os::Use::read);
  return trace;
}

Trace Trace::of_a_launch(Side side, const Site& site, const std::string& benchmark,
                         const os::FileUse& use, const SetupTimes& setups) {
  Trace trace{.side = side, .subject = quote(benchmark), .setups = setups};
  for (const auto& [opened, how] : use.files) {
    const fs::path file = source_of(opened);
    if (!path_within(file, site.entry)) {
      trace.outside.emplace(file, how);
      continue;
    }
    trace.runs_own_code = trace.runs_own_code || is_code(file, how);
    if (const auto inside = path_within(file, site.tree)) trace.own.emplace(*inside, how);
  }
  return trace;
}

std::optional<std::string> Trace::skipped_source(const Workspace& workspace) const {
  if (other_build == nullptr || !other_build->is_complete) return std::nullopt;
  for (const std::string& path : workspace.differing) {
    if (other_build->sources.contains(path) && !own.contains(path) &&
        fs::exists(workspace.tree(side).site.tree / path))
      return path;
  }
  return std::nullopt;
}

std::vector<Doubt> doubts_of(const std::vector<Finding>& findings) {
  std::vector<Doubt> doubts;
  std::set<std::pair<WarningKind, bool>> seen;
  for (const Finding& each : findings) {
    if (seen.emplace(each.doubt.kind, each.doubt.is_firm).second) doubts.push_back(each.doubt);
  }
  return doubts;
}

}  // namespace perfgate::workspace
