#include "workspace/footprint/dependencies.hpp"

#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {

std::string hash_of_dependencies(const Stamp& built, const Site& site) {
  static const ByteRegex record(
      R"((.*/)?(node_modules/.*/package\.json|[^/]*\.dist-info/METADATA|pyvenv\.cfg|perfgate-outer\.pth|)"
      R"((Cargo|yarn|uv|poetry|pdm|Gemfile|conan)\.lock|package-lock\.json|pnpm-lock\.yaml|go\.sum|)"
      R"((_deps/[^/]*-src|subprojects)/.*))");
  std::string hashes;
  for (const auto& [path, item] : built.items) {
    if (item.is_exported() || !RE2::FullMatch(path, record)) continue;
    const fs::path file = site.tree / path;
    // Python records a package that it has installed from a folder, such as the project itself.
    if (text_of(file.parent_path() / "direct_url.json").find("dir_info") != std::string::npos)
      continue;
    hashes += git::hash_text(path + replace_all(text_of(file), site.entry.native(), ""));
  }
  return hashes.empty() ? "" : git::hash_text(hashes);
}

}  // namespace perfgate::workspace
