#include "workspace/trace/changed_files.hpp"

#include <algorithm>
#include <set>

#include "git/export/metadata.hpp"
#include "util/regex.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {
namespace {

std::uintmax_t size_of(const fs::path& file) {
  std::error_code missing;
  return fs::file_size(file, missing);
}

// A library's is without its version.
std::string plain_name(const fs::path& file) {
  const std::string name = file.filename().string();
  return library_kind(file) == Library::shared ? name.substr(0, name.rfind(".so")) + ".so" : name;
}

// What other code imports a Python or JavaScript file as. Empty if that is not known.
fs::path module_name(const fs::path& file) {
  if (file.extension() == ".py") return file.lexically_relative(import_root_of(file));
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    static const ByteRegex name_field(R"re("name"\s*:\s*"([^"]+)")re");
    if (std::string name; fs::exists(folder / "package.json") &&
                          RE2::PartialMatch(text_of(folder / "package.json"), name_field, &name))
      return name / file.lexically_relative(folder);
  }
  return {};
}

bool share_most_lines(const fs::path& one, const fs::path& two) {
  const auto telling_lines = [](const fs::path& file) {
    std::set<std::string> lines;
    for (const std::string& line : split(text_of(file), '\n')) {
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

// The names of the objects and programs that a file may be compiled into.
std::vector<std::string> products_of(const fs::path& path, const std::string& project) {
  static const std::set<fs::path> of_programs{".c",  ".cc", ".cpp", ".cxx",
                                              ".go", ".rs", ".zig", ".f90"};
  if (!is_compiled_source(path)) return {};
  std::vector<std::string> names{path.stem() += ".o", path.filename() += ".o"};
  if (of_programs.contains(path.extension()))
    names.insert(names.end(), {path.stem(), path.parent_path().filename(), project});
  return names;
}

std::string project_in(const fs::path& folder) {
  static const ByteRegex named(R"re((?m)^(?:module +(?:\S*/)?|name *= *")([\w.-]+))re");
  std::string name;
  RE2::PartialMatch(text_of(folder / "go.mod") + text_of(folder / "Cargo.toml"), named, &name);
  return name;
}

// Programs and libraries are found by their names. Scripts' names, such as index.js, say little.
bool is_a_version_of(const fs::path& file, os::Use use, const fs::path& own) {
  const bool is_installed = !belongs_to_the_system(file);
  // A project's script may well have the name of one of the system's tools.
  if (use == os::Use::executed)
    return is_program(own) &&
           (is_installed || text_of(file).starts_with("#!") == text_of(own).starts_with("#!"));
  if (library_kind(file) == Library::shared) {
    const std::string name = file.filename().string();
    const std::string with_major = name.substr(0, name.find('.', plain_name(file).size() + 1));
    return is_installed || fs::exists(own.parent_path() / with_major);
  }
  if (library_kind(file) == Library::archive) return is_installed;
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

const ChangedFiles::Index& ChangedFiles::index() const {
  if (index_) return *index_;
  Index& index = index_.emplace();
  if (!workspace_.has_base) return index;
  const std::string project = project_in(workspace_.tree(Side::head).site.folder);
  for (const Side side : both_sides) {
    std::error_code unreadable;
    for (fs::recursive_directory_iterator
             item(tree(side), fs::directory_options::skip_permission_denied, unreadable),
         end;
         item != end; item.increment(unreadable)) {
      if (item->is_symlink()) continue;
      const fs::path path = item->path().lexically_relative(tree(side));
      if (git::is_metadata(path)) item.disable_recursion_pending();
      if (!item->is_regular_file()) continue;
      index.by_size[side].emplace(size_of(*item), path);
      if (side == Side::base) continue;
      index.by_name.emplace(plain_name(path), path);
      for (const std::string& name : products_of(path, project))
        index.by_product.emplace(name, path);
    }
  }
  return index;
}

bool ChangedFiles::contains(const fs::path& path) const {
  if (scope_ == Scope::exported && library_kind(path) != Library::archive)
    return workspace_.differing.contains(path);
  const auto [known, is_new] = differs_.try_emplace(path);
  if (is_new && workspace_.has_base) {
    const Sides<fs::path> files{tree(Side::base) / path, tree(Side::head) / path};
    known->second = fs::is_regular_file(files.base) && fs::is_regular_file(files.head) &&
                    !same_bytes(files.base, files.head);
  }
  return known->second;
}

std::vector<fs::path> ChangedFiles::copies_of(const fs::path& file, Side side) const {
  std::vector<fs::path> copies;
  const std::uintmax_t size = size_of(file);
  for (auto [item, end] = index().by_size[side].equal_range(size); size > 0 && item != end;
       ++item) {
    if (same_bytes(file, tree(side) / item->second)) copies.push_back(item->second);
  }
  return copies;
}

std::vector<fs::path> ChangedFiles::originals_of(const fs::path& file, os::Use use) const {
  // Shorter files are alike by chance, unless their names agree too.
  constexpr std::uintmax_t least_telling_bytes = 64;
  std::vector<fs::path> found;
  if (is_pythons_own(file)) return found;
  const bool is_telling = use == os::Use::executed || size_of(file) >= least_telling_bytes;
  for (const Side side : both_sides) {
    for (const fs::path& path : copies_of(file, side)) {
      if ((is_telling || path.filename() == file.filename()) && contains(path))
        found.push_back(path);
    }
  }
  // A compiler finds a source by its folder's name and its own.
  const bool is_included = scope_ == Scope::exported && is_compiled_source(file);
  for (auto [item, end] = index().by_name.equal_range(plain_name(file)); item != end; ++item) {
    const fs::path& path = item->second;
    if (contains(path) &&
        (is_included ? file.parent_path().filename() == path.parent_path().filename()
                     : is_a_version_of(file, use, tree(Side::head) / path)))
      found.push_back(path);
  }
  std::ranges::stable_sort(found, {}, [](const fs::path& path) { return path.native().size(); });
  return found;
}

std::vector<fs::path> ChangedFiles::sources_of(const fs::path& file) const {
  // Projects name folders for the languages that they have bindings to.
  static const RE2 runs_other_code(
      R"((python|pypy|node|ruby|perl|php|java|julia|go|cargo|rustc|clang|gcc)[0-9.]*)");
  std::vector<fs::path> sources;
  if (RE2::FullMatch(file.filename().string(), runs_other_code)) return sources;
  for (auto [item, end] = index().by_product.equal_range(file.filename()); item != end; ++item) {
    if (contains(item->second)) sources.push_back(item->second);
  }
  return sources;
}

}  // namespace perfgate::workspace
