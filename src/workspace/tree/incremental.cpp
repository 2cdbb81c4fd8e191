#include "workspace/tree/incremental.hpp"

#include <sys/stat.h>

#include "util/text.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {

// The watch does not show which folders a build lists, or which paths it tries in vain, so any file
// that comes or goes may matter.
std::optional<std::string> change_beyond_sources(const Stamp& last, const git::Snapshot& files) {
  for (const auto& [path, file] : files) {
    const auto old = last.items.find(path);
    if (old == last.items.end() || !old->second.is_exported()) {
      if (!is_prose(path)) return quote(path) + " is new";
    } else if (old->second.version != Stamp::version_of(file)) {
      const bool is_a_link = file.kind == git::FileKind::link || S_ISLNK(old->second.mode);
      const bool may_steer =
          last.footprint.sources.contains(path) && !is_compiled_source(path) && !is_prose(path);
      if (is_a_link || may_steer) return quote(path) + " has changed";
    }
  }
  for (const auto& [path, item] : last.items) {
    if (item.is_exported() && !files.contains(path) &&
        (!is_prose(path) || last.footprint.sources.contains(path)))
      return quote(path) + " is gone";
  }
  return std::nullopt;
}

std::optional<std::string> edit_not_followed(const Stamp& last, const git::Snapshot& files,
                                             const os::FileUse& use, const fs::path& tree) {
  for (const auto& [path, times] : last.footprint.sources) {
    if (last.holds(path, files) || use.times_opened(tree / path) >= times) continue;
    return "the build did not make again all that it had made from " + quote(path);
  }
  return std::nullopt;
}

}  // namespace perfgate::workspace
