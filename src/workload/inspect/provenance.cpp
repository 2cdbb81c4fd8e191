#include "workload/inspect/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/regex.hpp"
#include "util/text.hpp"
#include "workspace/footprint/footprint.hpp"
#include "workspace/inputs.hpp"

namespace perfgate::workload {
namespace {

// Python replaces such a file in one step, and only when it is stale.
bool is_in_pythons_cache(const fs::path& file) {
  return file.parent_path().filename() == "__pycache__";
}

using os::Use;

// Looks at one side's launch, a file at a time.
class Inspection {
 public:
  Inspection(const std::string& benchmark, Side side, const os::FileUse& use,
             const workspace::Workspace& workspace, const ChangedFiles& changed)
      : benchmark_(benchmark), side_(side), workspace_(workspace), changed_(changed) {
    for (const auto& [file, how] : use.files) {
      const bool is_own_code = path_within(file, site().entry) && is_code(source_of(file), how);
      uses_own_code_ = uses_own_code_ || is_own_code;
      if (const auto inside = path_within(source_of(file), site().tree)) own_.emplace(*inside, how);
    }
  }

  void look_at(const fs::path& file, Use use, const SetupTimes& setups) {
    if (path_within(file, site().entry) || is_in_another_tree(file)) return;
    look_for_shared_output(file, use, setups);
    if (const auto inside = path_within(file, site().checkout))
      look_in_checkout(file, *inside, use);
    look_for_own_package(file);
    look_for_original(file, use);
  }

  Provenance finish() {
    if (own_.empty() && !uses_own_code_) {
      doubt(WarningKind::installed_program, false,
            "uses nothing from its own tree, so both sides may be running the same program",
            by_relative_path);
    }
    return std::move(found_);
  }

 private:
  static constexpr const char* by_relative_path =
      "build the program under [build], and name it by a relative path, such as ./build/app";

  [[nodiscard]] const workspace::Site& site() const { return workspace_.tree(side_).site; }

  [[nodiscard]] bool uses_a_change(bool in_code) const {
    return std::ranges::any_of(own_, [&](const auto& each) {
      return (!in_code || is_code(each.first, each.second)) && changed_.contains(each.first);
    });
  }

  [[nodiscard]] bool stands_in_for_a_change(const fs::path& program) const {
    return changed_.has_source_of(program) && !uses_a_change(true);
  }

  void doubt(WarningKind kind, bool is_firm, const std::string& what, std::string fix) {
    if (std::ranges::none_of(found_.doubts, [&](const Doubt& each) {
          return each.kind == kind && each.is_firm == is_firm;
        }))
      found_.doubts.push_back({kind, is_firm, {quote(benchmark_) + " " + what, std::move(fix)}});
  }

  // Has Python or the dynamic linker find `own`, a file of the tree, before `outside`.
  void steer_to(const fs::path& own, const fs::path& outside, WarningKind avoids) {
    const bool is_library = library_kind(own) == Library::shared;
    if (is_library && own.filename().string().starts_with("lib")) {
      found_.steering.insert({"LD_LIBRARY_PATH", own.parent_path(), avoids});
      return;
    }
    if (!is_library && own.extension() != ".py") return;
    fs::path root = import_root_of(site().tree / own);
    // A namespace package has no __init__.py, and shows only in the installed copy's path.
    fs::path installed = import_root_of(outside);
    const bool is_whole_tree = outside.string().ends_with("/" + own.string());
    for (; !is_whole_tree && root != site().tree && root.filename() == installed.filename();
         installed = installed.parent_path())
      root = root.parent_path();
    if (const auto inside = path_within(root, site().tree))
      found_.steering.insert({"PYTHONPATH", *inside == "." ? "" : *inside, avoids, is_library});
  }

  // A change may lie in a package's data, in its extension's source, or in a module that is new.
  void look_for_own_package(const fs::path& file) {
    const fs::path package = file.parent_path();
    if (file.filename() != "__init__.py" || import_root_of(file) != package.parent_path() ||
        is_pythons_own(file))
      return;
    for (const char* const root : {"src", "", "lib", "python"}) {
      const fs::path own = (site().folder / root / package.filename() / file.filename())
                               .lexically_relative(site().tree);
      if (!fs::exists(site().tree / own) || own_.contains(own) || file == site().checkout / own)
        continue;
      steer_to(own, file, WarningKind::installed_program);
      return doubt(WarningKind::installed_program, false,
                   fmt::format("imports {}, not the tree's own package", quote(package)),
                   "have the build install it inside the tree");
    }
  }

  bool is_in_another_tree(const fs::path& file) {
    const fs::path& cache = workspace_.cache_folder;
    const auto in_cache = path_within(file, cache);
    const auto inside = in_cache
                            ? path_within(file, cache / *in_cache->begin() / site().tree.filename())
                            : std::nullopt;
    if (!inside) return false;
    steer_to(*inside, file, WarningKind::shared_build_output);
    doubt(
        WarningKind::shared_build_output, true,
        fmt::format("uses {} on {}, which belongs to another commit", quote(file), name_of(side_)),
        "the build installs a link to its tree in a shared place; have it install inside its "
        "tree, as with a virtualenv there");
    return true;
  }

  void look_for_shared_output(const fs::path& file, Use use, const SetupTimes& setups) {
    // These only point at a package or describe it, and the imports that follow show whose it is.
    static const ByteRegex pointer(R"(\.pth$|/__editable__[^/]*$|\.(?:dist|egg)-info/)");
    if (RE2::PartialMatch(file.string(), pointer)) return;
    if (workspace_.written_during_a_build(file)) {
      doubt(WarningKind::shared_build_output, true,
            fmt::format("uses {}, which was written during a build and lies outside the trees: "
                        "both sides get the copy built last",
                        quote(file)),
            "have the build write inside its tree");
    } else if (is_code(file, use) && setups.both.saw_change_to(file)) {
      // What only the first `setup` installed is most likely a dependency.
      doubt(WarningKind::shared_build_output, setups.last.saw_change_to(file),
            fmt::format("runs {}, which 'setup' wrote outside the trees: both sides get the copy "
                        "written last",
                        quote(file)),
            "have it write inside its tree, or to $TMPDIR");
    }
  }

  void look_in_checkout(const fs::path& file, const fs::path& inside, Use use) {
    if (!is_code(file, use) || own_.contains(inside)) return;
    const std::string what = fmt::format("runs {} from your checkout", quote(file));
    if (fs::exists(site().tree / inside)) {
      steer_to(inside, file, WarningKind::checkout);
      return doubt(WarningKind::checkout, changed_.contains(inside),
                   what + ", not each side's own copy", "name it by a relative path");
    }
    static const ByteRegex installed_tool(
        R"((?:^|/)(?:\.[^/]+|v?env|node_modules|site-packages|vendor)/)");
    if (RE2::PartialMatch(inside.string(), installed_tool) || uses_a_change(true)) return;
    // Beside code of the tree's own, it may be a tool.
    const bool is_firm = stands_in_for_a_change(file) ||
                         (workspace_.has_base && !uses_own_code_ && !uses_a_change(false));
    doubt(WarningKind::checkout, is_firm, what + ", which is the same for both sides",
          by_relative_path);
  }

  // An installer writes such a script only to call a function of a Python package.
  [[nodiscard]] bool only_calls_own_package(const fs::path& program) const {
    static const ByteRegex console_script(
        R"((?s)^#!.{0,800}?\nfrom (\w+)\S* import .*sys\.exit\()");
    std::string package;
    return RE2::PartialMatch(workspace::text_of(program), console_script, &package) &&
           std::ranges::any_of(own_, [&](const auto& each) {
             return each.first.extension() == ".py" &&
                    (each.first.stem() == package ||
                     each.first.parent_path().filename() == package);
           });
  }

  void look_for_original(const fs::path& file, Use use) {
    if (use == Use::executed && only_calls_own_package(file)) return;
    const auto in_checkout = path_within(file, site().checkout);
    if (in_checkout && fs::exists(site().tree / *in_checkout)) return;
    const WarningKind kind = WarningKind::installed_program;
    const std::vector<fs::path> originals = changed_.originals_of(file, use);
    // A benchmark may well compare its own copy with an installed one.
    if (std::ranges::any_of(originals, [&](const fs::path& each) { return own_.contains(each); }))
      return;
    const auto instead_of = [&](const fs::path& own) {
      return fmt::format("uses {} on both sides, not the tree's own {}", quote(file), quote(own));
    };
    const char* const fix =
        "name the tree's copy by a relative path, or have the build install it inside the tree";
    if (!originals.empty()) {
      steer_to(originals.front(), file, kind);
      // The tools around a benchmark may need what the system has of the same project.
      const bool may_be_a_tool = workspace::belongs_to_the_system(file) && uses_a_change(true);
      return doubt(kind, is_code(file, use) && !may_be_a_tool,
                   instead_of(originals.front()) + ", which differs between them", fix);
    }
    if (use != Use::executed) return;
    const auto& programs = workspace_.tree(side_).programs;
    if (const auto namesake = programs.find(file.filename()); namesake != programs.end()) {
      if (!own_.contains(namesake->second)) doubt(kind, false, instead_of(namesake->second), fix);
      return;
    }
    const bool is_installed = !workspace::belongs_to_the_system(file);
    if (stands_in_for_a_change(file)) {
      doubt(kind, is_installed,
            fmt::format("runs {} on both sides, though the change seems to touch its source",
                        quote(file)),
            by_relative_path);
    } else if (is_installed && !own_.empty() && !uses_own_code_ && !in_checkout &&
               workspace_.has_base && !uses_a_change(false)) {
      doubt(kind, false,
            fmt::format("runs {} on both sides, and no code from its own tree", quote(file)),
            by_relative_path);
    }
  }

  const std::string& benchmark_;
  Side side_;
  const workspace::Workspace& workspace_;
  const ChangedFiles& changed_;
  std::map<fs::path, Use> own_;  // What it used from its tree, by relative path.
  bool uses_own_code_ = false;
  Provenance found_;
};

// By relative path.
std::set<fs::path> used_from(const fs::path& tree, const os::FileUse& use) {
  std::set<fs::path> files;
  for (const auto& [file, how] : use.files) {
    if (const auto inside = path_within(source_of(file), tree)) files.insert(*inside);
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
    return !is_in_pythons_cache(file) && !path_within(file, site.entry) &&
           (other_sides.overwritten.contains(file) || other_sides.files.contains(file) ||
            fs::exists(file));
  });
}

bool writes_only(const os::FileUse& use, const fs::path& results) {
  const auto is_harmless = [&](const fs::path& file) {
    return file == results || is_in_pythons_cache(file);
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
                            const SetupTimes& setups) {
  Inspection inspection(benchmark, side, use, workspace, changes.files);
  for (const auto& [file, how] : use.files) inspection.look_at(source_of(file), how, setups);
  Provenance found = inspection.finish();
  for (const auto& doubt :
       {changes.packages.doubt_about(use, side),
        side == Side::head ? changes.extensions.doubt_about(use) : std::nullopt}) {
    if (doubt)
      found.doubts.push_back({doubt->kind, true, doubt->problem.after(quote(benchmark) + " ")});
  }
  return found;
}

}  // namespace perfgate::workload
