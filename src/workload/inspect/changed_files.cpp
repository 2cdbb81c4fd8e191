#include "workload/inspect/changed_files.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "git/export/metadata.hpp"
#include "util/regex.hpp"
#include "workspace/footprint/footprint.hpp"

namespace perfgate::workload {
namespace {

using os::Use;

// Shorter files are alike by chance, unless their names agree too.
constexpr std::uintmax_t least_telling_bytes = 64;

std::uintmax_t size_of(const fs::path& file) {
  std::error_code missing;
  return fs::file_size(file, missing);
}

// A library's is without its version.
std::string plain_name(const fs::path& file) {
  const std::string name = file.filename().string();
  return library_kind(file) == Library::shared ? name.substr(0, name.rfind(".so")) + ".so" : name;
}

std::string start_of(const fs::path& file) {
  std::string text(mebibyte, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return text;
}

// What other code imports a Python or JavaScript file as. Empty if that is not known.
fs::path module_name(const fs::path& file) {
  if (file.extension() == ".py") return file.lexically_relative(import_root_of(file));
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    static const ByteRegex name_field(R"re("name"\s*:\s*"([^"]+)")re");
    if (std::string name; fs::exists(folder / "package.json") &&
                          RE2::PartialMatch(start_of(folder / "package.json"), name_field, &name))
      return name / file.lexically_relative(folder);
  }
  return {};
}

bool share_most_lines(const fs::path& one, const fs::path& two) {
  const auto telling_lines = [](const fs::path& file) {
    std::set<std::string> lines;
    for (const std::string& line : split(start_of(file), '\n')) {
      if (trim(line).size() >= 8) lines.emplace(trim(line));
    }
    return lines;
  };
  const auto first = telling_lines(one);
  const auto second = telling_lines(two);
  const auto shared = static_cast<std::size_t>(
      std::ranges::count_if(first, [&](const auto& line) { return second.contains(line); }));
  return shared >= 2 && 2 * shared >= std::max(first.size(), second.size());
}

// The names of the programs that a file may be compiled into.
std::vector<std::string> programs_from(const fs::path& path, const std::string& project) {
  static const std::set<fs::path> sources{".c",  ".cc", ".cpp", ".cxx",
                                          ".go", ".rs", ".zig", ".f90"};
  if (!sources.contains(path.extension())) return {};
  return {path.stem(), path.parent_path().filename(), project};
}

std::string project_in(const fs::path& folder) {
  static const ByteRegex named(R"re((?m)^(?:module +(?:\S*/)?|name *= *")([\w.-]+))re");
  std::string name;
  RE2::PartialMatch(start_of(folder / "go.mod") + start_of(folder / "Cargo.toml"), named, &name);
  return name;
}

// Programs and libraries are found by their names. Scripts' names, such as index.js, say little.
bool is_a_version_of(const fs::path& file, Use use, const fs::path& own) {
  if (use == Use::executed) {
    // A project's script may well have the name of one of the system's tools.
    const bool is_alike = !workspace::belongs_to_the_system(file) ||
                          start_of(file).starts_with("#!") == start_of(own).starts_with("#!");
    return is_alike && (fs::status(own).permissions() & fs::perms::owner_exec) != fs::perms::none;
  }
  if (library_kind(file) == Library::shared) {
    const std::string name = file.filename().string();
    const std::string with_major = name.substr(0, name.find('.', plain_name(file).size() + 1));
    return !workspace::belongs_to_the_system(file) || fs::exists(own.parent_path() / with_major);
  }
  if (file.extension() == ".jar" || file.extension() == ".dll" || file.extension() == ".node")
    return true;
  if (!is_code(file, use)) return false;
  const fs::path name = module_name(file);
  if (!name.empty() && name == module_name(own)) return true;
  // Such a file may hold little but a licence.
  const bool is_generic = file.stem() == "__init__" || file.stem() == "index";
  return !is_generic && share_most_lines(file, own);
}

}  // namespace

fs::path source_of(const fs::path& file) {
  if (file.parent_path().filename() != "__pycache__") return file;
  const std::string name = file.filename().string();
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

bool is_code(const fs::path& file, Use use) {
  static const std::set<fs::path> extensions{".py",  ".sh",   ".bash",  ".js",   ".mjs", ".cjs",
                                             ".ts",  ".node", ".wasm",  ".rb",   ".pl",  ".pm",
                                             ".lua", ".jar",  ".class", ".php",  ".dll", ".awk",
                                             ".tcl", ".R",    ".jl",    ".beam", ".h",   ".hpp"};
  return use == Use::executed || extensions.contains(file.extension()) ||
         library_kind(file) != Library::none;
}

fs::path import_root_of(const fs::path& module) {
  fs::path root = module.parent_path();
  while (root.has_relative_path() && fs::exists(root / "__init__.py")) root = root.parent_path();
  return root;
}

bool is_pythons_own(const fs::path& file) {
  return file.extension() == ".py" && fs::exists(import_root_of(file) / "os.py");
}

bool same_bytes(const fs::path& one, const fs::path& two) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(two, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return first && second && size_of(one) == size_of(two) &&
         std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

ChangedFiles::ChangedFiles(const workspace::Workspace& workspace) {
  if (!workspace.has_base) return;
  const std::string project = project_in(workspace.tree(Side::head).site.folder);
  for (const Side side : both_sides) {
    const fs::path& tree = trees_[side] = workspace.tree(side).site.tree;
    std::error_code unreadable;
    for (fs::recursive_directory_iterator
             item(tree, fs::directory_options::skip_permission_denied, unreadable),
         end;
         item != end; item.increment(unreadable)) {
      if (item->is_symlink()) continue;
      const fs::path path = item->path().lexically_relative(tree);
      if (git::is_metadata(path)) item.disable_recursion_pending();
      if (!item->is_regular_file()) continue;
      by_size_.emplace(size_of(*item), std::pair(side, path));
      if (side == Side::base) continue;
      by_name_.emplace(plain_name(path), path);
      for (const std::string& program : programs_from(path, project))
        by_program_.emplace(program, path);
    }
  }
}

bool ChangedFiles::contains(const fs::path& path) const {
  const auto [known, is_new] = differs_.try_emplace(path);
  if (is_new && !trees_.base.empty()) {
    known->second = fs::is_regular_file(trees_.base / path) &&
                    fs::is_regular_file(trees_.head / path) &&
                    !same_bytes(trees_.base / path, trees_.head / path);
  }
  return known->second;
}

bool ChangedFiles::has_source_of(const fs::path& program) const {
  // Projects name folders for the languages that they have bindings to.
  static const RE2 runs_other_code(
      R"((python|pypy|node|ruby|perl|php|java|julia|go|cargo|rustc|clang|gcc)[0-9.]*)");
  const std::string name = program.filename();
  const auto [first, last] = by_program_.equal_range(name);
  return !RE2::FullMatch(name, runs_other_code) &&
         std::any_of(first, last, [&](const auto& each) { return contains(each.second); });
}

std::vector<fs::path> ChangedFiles::originals_of(const fs::path& file, Use use) const {
  std::vector<fs::path> found;
  if (is_pythons_own(file)) return found;
  const std::uintmax_t size = size_of(file);
  for (auto [item, end] = by_size_.equal_range(size); size > 0 && item != end; ++item) {
    const auto& [side, path] = item->second;
    if ((size >= least_telling_bytes || use == Use::executed ||
         path.filename() == file.filename()) &&
        same_bytes(file, trees_[side] / path) && contains(path))
      found.push_back(path);
  }
  for (auto [item, end] = by_name_.equal_range(plain_name(file)); item != end; ++item) {
    if (contains(item->second) && is_a_version_of(file, use, trees_.head / item->second))
      found.push_back(item->second);
  }
  std::ranges::stable_sort(found, {}, [](const fs::path& path) { return path.native().size(); });
  return found;
}

}  // namespace perfgate::workload
