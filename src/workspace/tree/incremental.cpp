#include "workspace/tree/incremental.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "util/regex.hpp"
#include "util/text.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {

namespace {

// Of a file that the last build used.
bool may_steer_the_build(const std::string& path, const os::Readers& readers) {
  static const ByteRegex header(R"(\.h(h|pp|xx)?$)");
  // CMake may read a setting from a header, and keep it in its cache.
  if (RE2::PartialMatch(path, header)) return readers.contains(os::no_compiler);
  return !is_compiled_source(path) && !is_prose(path);
}

// The watch does not show which folders a build lists, or which paths it tries in vain.
bool may_be_looked_for(const fs::path& path, const Footprint& footprint) {
  return !is_prose(path) ||
         (footprint.is_complete && std::ranges::any_of(footprint.sources, [&](const auto& source) {
            return is_prose(source.first) && fs::path(source.first).extension() == path.extension();
          }));
}

}  // namespace

std::optional<std::string> change_beyond_sources(const Stamp& last, const git::Snapshot& files) {
  const auto& sources = last.footprint.sources;
  for (const auto& [path, file] : files) {
    const auto old = last.items.find(path);
    if (old == last.items.end() || !old->second.is_exported()) {
      if (may_be_looked_for(path, last.footprint)) return quote(path) + " is new";
    } else if (old->second.version != Stamp::version_of(file) &&
               (file.kind == git::FileKind::link || S_ISLNK(old->second.mode) ||
                (sources.contains(path) && may_steer_the_build(path, sources.at(path))))) {
      return quote(path) + " has changed";
    }
  }
  for (const auto& [path, item] : last.items) {
    if (item.is_exported() && !files.contains(path) && may_be_looked_for(path, last.footprint))
      return quote(path) + " is gone";
  }
  return std::nullopt;
}

std::optional<std::string> edit_not_followed(const Stamp& last, const git::Snapshot& files,
                                             const os::FileUse& use, const fs::path& tree) {
  for (const auto& [path, readers] : last.footprint.sources) {
    if (readers.empty() || last.holds(path, files)) continue;
    const auto now = use.readers.find(tree / path);
    if (now == use.readers.end() || !std::ranges::includes(now->second, readers))
      return "the build did not make again all that it had made from " + quote(path);
  }
  return std::nullopt;
}

}  // namespace perfgate::workspace
