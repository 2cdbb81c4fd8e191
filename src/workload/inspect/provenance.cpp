#include "workload/inspect/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.hpp"
#include "workspace/inputs.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workload {
namespace {

// What has Python or the dynamic linker find the tree's own file before the outside one.
std::optional<Steering> steering_for(const workspace::Finding& finding, const fs::path& tree) {
  const auto& [doubt, outside, own] = finding;
  const bool is_library = library_kind(own) == Library::shared;
  if (is_library && own.filename().string().starts_with("lib"))
    return Steering{"LD_LIBRARY_PATH", own.parent_path(), doubt.kind};
  if (!is_library && own.extension() != ".py") return std::nullopt;
  fs::path root = workspace::import_root_of(tree / own);
  // A namespace package has no __init__.py, and shows only in the installed copy's path.
  fs::path installed = workspace::import_root_of(outside);
  const bool is_whole_tree = outside.string().ends_with("/" + own.string());
  for (; !is_whole_tree && root != tree && root.filename() == installed.filename();
       installed = installed.parent_path())
    root = root.parent_path();
  const auto inside = path_within(root, tree);
  if (!inside) return std::nullopt;
  return Steering{"PYTHONPATH", *inside == "." ? "" : *inside, doubt.kind, is_library};
}

// By relative path.
std::set<fs::path> used_from(const fs::path& tree, const os::FileUse& use) {
  std::set<fs::path> files;
  for (const auto& [file, how] : use.files) {
    if (const auto inside = path_within(workspace::source_of(file), tree)) files.insert(*inside);
  }
  return files;
}

}  // namespace

std::optional<std::string> note_if_identical(const Sides<os::FileUse>& use,
                                             const workspace::Workspace& workspace) {
  const fs::path& base = workspace.tree(Side::base).site.tree;
  const fs::path& head = workspace.tree(Side::head).site.tree;
  const auto files = used_from(head, use.head);
  if (files.empty() || files != used_from(base, use.base) ||
      !std::ranges::all_of(
          files, [&](const fs::path& file) { return same_bytes(base / file, head / file); })) {
    return std::nullopt;
  }
  return "The files that it uses from its tree are byte-identical on both sides.";
}

bool overwrites_a_shared_file(const os::FileUse& use, const workspace::Site& site,
                              const os::FileUse& other_sides) {
  return std::ranges::any_of(use.overwritten, [&](const fs::path& file) {
    return !workspace::is_in_pythons_cache(file) && !path_within(file, site.entry) &&
           (other_sides.overwritten.contains(file) || other_sides.files.contains(file) ||
            fs::exists(file));
  });
}

bool writes_only(const os::FileUse& use, const fs::path& results) {
  const auto is_harmless = [&](const fs::path& file) {
    return file == results || workspace::is_in_pythons_cache(file);
  };
  return std::ranges::all_of(use.written, is_harmless) &&
         std::ranges::all_of(use.overwritten, is_harmless);
}

std::optional<Warning> warn_of_own_input(const os::FileUse& use, const workspace::Site& site) {
  for (const auto& [file, how] : use.files) {
    const auto inside = path_within(file, site.tree);
    if (!inside) continue;
    for (const Side from : both_sides) {
      const fs::path shared = site.tree / workspace::inputs_folder / name_of(from) / *inside;
      if (!fs::exists(shared) || fs::equivalent(shared, file) || same_bytes(shared, file)) continue;
      return Warning{
          WarningKind::own_input,
          fmt::format(
              "Each side reads its own {}, and they differ. Only paths from {{file}} lead to the "
              "shared inputs: use one, or put the corpus in 'overlay' under [build].",
              quote(inside->string()))};
    }
  }
  return std::nullopt;
}

Provenance check_provenance(const std::string& benchmark, Side side, const os::FileUse& use,
                            const workspace::Workspace& workspace, Changes& changes,
                            const workspace::SetupTimes& setups) {
  const workspace::Site& site = workspace.tree(side).site;
  const std::vector<workspace::Finding> findings = findings_in(
      workspace::Trace::of_a_launch(side, site, benchmark, use, setups), workspace, changes.files);
  Provenance found{doubts_of(findings)};
  for (const workspace::Finding& each : findings) {
    if (const auto steering = steering_for(each, site.tree)) found.steering.insert(*steering);
  }
  for (const auto& doubt :
       {changes.packages.doubt_about(use, side),
        side == Side::head ? changes.extensions.doubt_about(use) : std::nullopt}) {
    if (doubt)
      found.doubts.push_back({doubt->kind, true, doubt->problem.after(quote(benchmark) + " ")});
  }
  return found;
}

}  // namespace perfgate::workload
