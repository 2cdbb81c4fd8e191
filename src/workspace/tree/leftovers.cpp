#include "workspace/tree/leftovers.hpp"

#include <algorithm>
#include <set>

#include "formats/elf.hpp"
#include "util/regex.hpp"

namespace perfgate::workspace {

void drop_leftovers(git::Snapshot& files) {
  // Each captures the folder that a tool has made.
  static const ByteRegex marked(
      R"((.*/)(?:CMakeCache\.txt|meson-private/.*|config\.status|CACHEDIR\.TAG|\.rustc_info\.json|pyvenv\.cfg))");
  static const ByteRegex named(R"((.*?\b(?:node_modules|CMakeFiles|__pycache__|egg-info)/).*)");
  static const ByteRegex for_products(
      R"(((?:.*/)?(?:(?:cmake-|_)?build(?:[-_.][^/]*)?|target|dist|out|obj)/)(.*))");
  static const ByteRegex product(
      R"(.*\.(?:o|a|so|class|whl)|bdist\..*|lib(?:\.linux[^/]*)?/.*\.py)");
  std::set<std::string> folders;
  for (const auto& [path, file] : files) {
    if (!file.untracked) continue;
    std::string folder;
    std::string rest;
    if (RE2::FullMatch(path, marked, &folder)) folders.insert(folder);
    if (RE2::FullMatch(path, named, &folder)) folders.insert(folder);
    if (RE2::FullMatch(path, for_products, &folder, &rest) &&
        (RE2::FullMatch(rest, product) ||
         (file.kind == git::FileKind::executable && formats::Elf::open(file.on_disk))))
      folders.insert(folder);
  }
  for (const std::string& folder : folders) {
    const auto first = files.lower_bound(folder);
    const auto last = std::find_if(
        first, files.end(), [&](const auto& file) { return !file.first.starts_with(folder); });
    const bool holds_sources = std::any_of(first, last, [](const auto& file) {
      return !file.second.untracked && !fs::path(file.first).filename().string().starts_with('.');
    });
    for (auto file = first; !holds_sources && file != last;)
      file = file->second.untracked ? files.erase(file) : std::next(file);
  }
  // CMake refuses a cache that was made in another folder, even one among the sources.
  std::erase_if(files, [](const auto& file) {
    return file.second.untracked && fs::path(file.first).filename() == "CMakeCache.txt";
  });
}

}  // namespace perfgate::workspace
