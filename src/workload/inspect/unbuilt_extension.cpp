#include "workload/inspect/unbuilt_extension.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/elf.hpp"
#include "util/regex.hpp"
#include "workspace/tree/file_roles.hpp"
#include "workspace/venv_tool.hpp"

namespace perfgate::workload {
namespace {

// A file for another system counts as outside. `path` is from its project's folder.
bool is_outside_the_package(const std::string& path) {
  static const ByteRegex aside(
      R"((^|/)((tests?|testing|docs?|examples?|bench\w*|fuzz\w*|tools|scripts|\.venv)/|(test_|bench)[^/]*$)|)"
      R"((?i:(\b|_)(win(32|64|dows|api)?|msvc|mac(os)?|osx|darwin|[a-z]*bsd)(\b|_)))");
  return RE2::PartialMatch(path, aside);
}

bool declares_an_extension(const fs::path& folder) {
  static const ByteRegex sign(
      R"(Extension\b|ext[-_]modules|cythonize|cffi_modules|maturin|scikit.build|mesonpy|setuptools.rust|node-gyp|@napi-rs)");
  return fs::exists(folder / "binding.gyp") ||
         std::ranges::any_of(
             std::array{"setup.py", "pyproject.toml", "build.py", "package.json"},
             [&](const char* name) { return RE2::PartialMatch(text_of(folder / name), sign); });
}

std::vector<std::string> compiler_settings_in(const fs::path& file) {
  static const ByteRegex setting(
      R"((["'\s]-(?:O[0-3sz]|[DU][A-Z_]\w*(?:=\w+)?|f[a-z-]{3,}|m(?:arch|avx|sse)[\w=.-]*)\b|define_macros[^\]]*))");
  return captures(text_of(file), setting);
}

bool is_an_extension(const fs::path& file) {
  return file.extension() == ".so" || file.extension() == ".node";
}

// Whether an installed extension is the project's, by the last part of its module's name.
bool is_installed_from(const fs::path& project, const fs::path& changed,
                       const fs::path& extension) {
  if (!workspace::is_vendored(extension)) return false;
  const std::string name = split(extension.filename().string(), '.').front();
  const std::string package = extension.parent_path().filename();
  const std::string whole = package.ends_with("-packages") || extension.extension() == ".node"
                                ? name
                                : package + "." + name;
  return (whole == name && changed.stem() == name) ||
         RE2::PartialMatch(text_of(project / "setup.py") + text_of(project / "pyproject.toml") +
                               text_of(project / "binding.gyp"),
                           RE2(R"((Extension\(\s*|name["']?\s*[:=]\s*)["']([\w.]*\.)?)" +
                                   RE2::QuoteMeta(whole) + R"(["'])",
                               RE2::Latin1));
}

// A benchmark need not load an extension that lies where its module would find it.
bool can_load_an_extension(const fs::path& module, const fs::path& project) {
  const auto holds_one = [](const fs::path& folder) {
    std::error_code missing;
    return std::any_of(fs::recursive_directory_iterator(folder, missing), {},
                       [](const auto& item) { return is_an_extension(item.path()); });
  };
  if (module.extension() != ".py") return holds_one(project / "build");
  const fs::path root = workspace::import_root_of(module);
  return holds_one(root / *module.lexically_relative(root).begin()) ||
         std::ranges::any_of(visible_items(root), is_an_extension);
}

}  // namespace

UnbuiltExtensions::UnbuiltExtensions(const workspace::Workspace& workspace)
    : workspace_(workspace) {
  static const ByteRegex native(R"(\.([ch](c|pp|xx)?|inc|cu|rs|[fF](90)?|pyx|px[di])$)");
  static const ByteRegex binding(R"(\bPython\.h|pybind11/|nanobind/|\bpyo3\b|\bn(ode_)?api\.h)");
  static const ByteRegex sets_the_compiler(R"((^|/)(setup\.py|binding\.gyp)$)");
  const fs::path& base = workspace.tree(Side::base).site.tree;
  const fs::path& head = workspace.tree(Side::head).site.tree;
  for (const std::string& path : workspace.differing) {
    if (!RE2::PartialMatch(path, native) &&
        (!RE2::PartialMatch(path, sets_the_compiler) ||
         compiler_settings_in(base / path) == compiler_settings_in(head / path)))
      continue;
    const fs::path project =
        nearest_folder_with({"setup.py", "pyproject.toml", "package.json"}, head, path);
    if (changes_.contains(project) ||
        is_outside_the_package((head / path).lexically_relative(head / project)))
      continue;
    if (path.ends_with(".pyx") || RE2::PartialMatch(text_of(head / path), binding) ||
        declares_an_extension(head / project))
      changes_[project] = path;
  }
}

std::optional<Doubt> UnbuiltExtensions::doubt_about(const os::FileUse& use) const {
  const workspace::Site& site = workspace_.tree(Side::head).site;
  for (const auto& [project, changed] : changes_) {
    const fs::path folder = (site.tree / project / "").parent_path();
    std::optional<fs::path> module;
    std::optional<fs::path> shared;
    bool is_built = false;
    for (const auto& [opened, how] : use.files) {
      const fs::path file = workspace::source_of(opened);
      if (is_an_extension(file) && is_installed_from(folder, changed, file)) {
        if (!path_within(file, site.entry)) shared = file;
        is_built = is_built || path_within(file, site.entry);
      }
      const auto inside = path_within(file, folder);
      if (!inside || !workspace::is_code(file, how) || workspace::is_vendored(*inside)) continue;
      is_built = is_built || formats::Elf::open(file);
      if (!workspace::is_source(*inside) || is_outside_the_package(*inside) ||
          file.filename() == "conftest.py" || (module && file.filename() != "__init__.py"))
        continue;
      is_built = is_built || can_load_an_extension(file, folder);
      module = *inside;
    }
    if (is_built || (!module && !shared)) continue;
    const std::string what =
        shared ? fmt::format("loads {} on both sides", quote(shared->string()))
               : fmt::format("runs {} without its compiled extension", quote(module->string()));
    return Doubt{
        WarningKind::unbuilt_extension,
        true,
        {fmt::format("{}, so the change to {} cannot show", what, quote(changed)),
         (shared ? shared->extension() == ".so" : module->extension() == ".py")
             ? std::string(workspace::how_to_use_the_venv_tool)
             : R"(build the extension on each side: add [build] with command = "npm install --no-save")"}};
  }
  return std::nullopt;
}

}  // namespace perfgate::workload
