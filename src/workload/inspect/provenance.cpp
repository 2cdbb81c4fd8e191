#include "workload/inspect/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "util/text.hpp"
#include "workspace/inputs.hpp"

namespace perfgate::workload {
namespace {

using os::Use;

// For a compiled Python module, its source; for any other file, itself.
fs::path source_of(const fs::path& file) {
  if (file.parent_path().filename() != "__pycache__") return file;
  const std::string name = file.filename().string();
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

bool is_code(const fs::path& file, Use use) {
  static const std::set<fs::path> extensions{".py", ".sh",  ".js",  ".mjs",   ".cjs", ".rb",
                                             ".pl", ".lua", ".jar", ".class", ".php", ".dll"};
  return use == Use::executed || extensions.contains(file.extension()) ||
         library_kind(file) == Library::shared;
}

// A file's path within another commit's tree, if that is where it lies.
std::optional<fs::path> in_another_tree(const fs::path& file, const workspace::Site& site,
                                        const fs::path& cache) {
  const auto inside = path_within(file, cache);
  if (!inside || path_within(file, site.entry)) return std::nullopt;
  return path_within(file, cache / *inside->begin() / site.tree.filename());
}

// A file's path within the checkout, if that is where it lies and the side has its own copy.
std::optional<fs::path> shadowed_by_checkout(const fs::path& file, const workspace::Site& site) {
  auto inside = path_within(file, site.checkout);
  return inside && fs::exists(site.tree / *inside) ? inside : std::nullopt;
}

// Why a file outside the cache looks like the program under test, the same for both sides.
std::optional<std::string> doubt_about(const fs::path& file, Use use, const os::FileUse& all,
                                       Side side, const workspace::Workspace& workspace,
                                       workspace::Period setups) {
  const workspace::BuiltTree& tree = workspace.tree(side);
  if (is_code(source_of(file), use) && shadowed_by_checkout(source_of(file), tree.site)) {
    return fmt::format(
        "runs {} from your checkout, not each side's own copy. Name it by a relative path.",
        quote(source_of(file).string()));
  }
  // An editable install only points at a tree, and the imports that follow show which.
  const bool is_pointer =
      file.extension() == ".pth" || file.filename().string().starts_with("__editable__");
  if (!is_pointer && workspace.written_during_a_build(file)) {
    return fmt::format(
        "uses {}, which was written during a build and lies outside the trees: both "
        "sides get the copy built last. Have the build write inside its tree.",
        quote(file.string()));
  }
  if (!is_pointer && is_code(source_of(file), use) && setups.saw_change_to(source_of(file))) {
    return fmt::format(
        "runs {}, which 'setup' wrote outside the trees: both sides get the copy written last. "
        "Have it write inside its tree, or to $TMPDIR.",
        quote(source_of(file).string()));
  }
  const auto namesake = tree.programs.find(file.filename().string());
  if (use == Use::executed && namesake != tree.programs.end() &&
      !all.files.contains(tree.site.tree / namesake->second)) {
    return fmt::format("runs {} on both sides, not the tree's own {}. Name that by its path.",
                       quote(file.string()), quote(namesake->second));
  }
  return std::nullopt;
}

// What a side used from its tree, by relative path: its programs if it ran any, else every file.
std::pair<std::set<fs::path>, bool> what_ran(const os::FileUse& use, const fs::path& tree) {
  std::set<fs::path> programs;
  std::set<fs::path> files;
  for (const auto& [file, how] : use.files) {
    const auto inside = path_within(source_of(file), tree);
    if (inside) (how == Use::executed ? programs : files).insert(*inside);
  }
  return programs.empty() ? std::pair(files, false) : std::pair(programs, true);
}

}  // namespace

std::optional<std::string> note_if_identical(const Sides<os::FileUse>& use,
                                             const workspace::Workspace& workspace) {
  const fs::path& base = workspace.tree(Side::base).site.tree;
  const fs::path& head = workspace.tree(Side::head).site.tree;
  const auto ran = what_ran(use.head, head);
  const auto& [files, are_programs] = ran;
  if (files.empty() || ran != what_ran(use.base, base) ||
      !std::ranges::all_of(
          files, [&](const fs::path& file) { return same_bytes(base / file, head / file); })) {
    return std::nullopt;
  }
  return are_programs
             ? "The program is byte-identical on both sides; its libraries and data may differ."
             : "The files that it reads from its tree are byte-identical on both sides.";
}

bool same_bytes(const fs::path& one, const fs::path& two) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(two, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

bool overwrites_a_shared_file(const os::FileUse& use, const workspace::Site& site) {
  return std::ranges::any_of(use.overwritten, [&](const fs::path& file) {
    const bool harmless = file.parent_path().filename() == "__pycache__";
    return !harmless && !path_within(file, site.entry);
  });
}

std::optional<std::string> warn_of_own_input(const os::FileUse& use, const workspace::Site& site) {
  for (const auto& [file, how] : use.files) {
    const auto inside = path_within(file, site.tree);
    if (!inside) continue;
    for (const Side from : both_sides) {
      const fs::path shared = site.tree / workspace::inputs_folder / name_of(from) / *inside;
      if (!fs::exists(shared) || fs::equivalent(shared, file) || same_bytes(shared, file)) continue;
      return fmt::format(
          "Each side reads its own {}, and they differ. Only paths from {{file}} lead to the "
          "shared inputs: use one, or put the corpus in 'overlay' under [build].",
          quote(inside->string()));
    }
  }
  return std::nullopt;
}

Provenance check_provenance(const std::string& benchmark, Side side, const os::FileUse& use,
                            const workspace::Workspace& workspace, workspace::Period setups) {
  const workspace::Site& site = workspace.tree(side).site;
  bool uses_own_tree = false;
  std::optional<std::string> doubt;
  for (const auto& [file, how] : use.files) {
    if (path_within(file, site.entry)) {
      uses_own_tree = uses_own_tree || path_within(file, site.tree) || is_code(file, how);
    } else if (in_another_tree(file, site, workspace.cache_folder)) {
      // Blamed on head, so that neither --accept nor on_base_error can pass it.
      return {.fault = Fault{FaultKind::unmeasurable,
                             Side::head,
                             {fmt::format("on {}, {} uses {}, which belongs to another commit",
                                          name_of(side), quote(benchmark), quote(file.string())),
                              "the build installs a link to its tree in a shared place; have it "
                              "install inside its tree, as with a virtualenv there"}}};
    } else if (!doubt) {
      doubt = doubt_about(file, how, use, side, workspace, setups);
    }
  }

  Provenance provenance;
  if (!uses_own_tree) {
    provenance.warnings.push_back(fmt::format(
        "{} uses nothing from its own tree, so both sides may be running the same program. Name "
        "the built program by a relative path, such as ./build/app.",
        quote(benchmark)));
  }
  if (doubt) provenance.warnings.push_back(quote(benchmark) + " " + *doubt);
  return provenance;
}

std::set<fs::path> foreign_import_roots(Side side, const os::FileUse& use,
                                        const workspace::Workspace& workspace) {
  const workspace::Site& site = workspace.tree(side).site;
  std::set<fs::path> roots;
  for (const auto& [file, how] : use.files) {
    const fs::path source = source_of(file);
    if (source.extension() != ".py") continue;
    auto module = in_another_tree(source, site, workspace.cache_folder);
    if (!module) module = shadowed_by_checkout(source, site);
    if (!module) continue;

    fs::path root = module->parent_path();
    for (fs::path package = source.parent_path();
         !root.empty() && fs::exists(package / "__init__.py"); package = package.parent_path()) {
      root = root.parent_path();
    }
    roots.insert(root);
  }
  return roots;
}

}  // namespace perfgate::workload
