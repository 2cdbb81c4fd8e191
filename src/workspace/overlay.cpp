#include "workspace/overlay.hpp"

#include <fmt/format.h>

#include "util/error.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

// A file of head's may stand where base has a folder, or lie in a folder where base has a file.
void make_room(git::Snapshot& files, const std::string& path) {
  files.erase(files.lower_bound(path + '/'), files.lower_bound(path + static_cast<char>('/' + 1)));
  for (fs::path above = fs::path(path).parent_path(); !above.empty(); above = above.parent_path()) {
    files.erase(above.string());
  }
}

}  // namespace

git::Snapshot apply_overlay(git::Snapshot base, const git::Snapshot& head,
                            const config::Build& build, const fs::path& folder) {
  for (const std::string& written : build.overlay) {
    const std::string glob = glob_under(folder, written);
    std::erase_if(base, [&](const auto& file) { return path_matches(glob, file.first); });
    bool matched = false;
    for (const auto& [path, file] : head) {
      if (!path_matches(glob, path)) continue;
      matched = true;
      make_room(base, path);
      base[path] = file;
    }
    if (!matched) {
      throw Error(fmt::format("{}: the overlay {} matches no file in head", build.overlay_where,
                              quote(written)),
                  R"(give a glob relative to perfgate.toml, such as "bench/**", of files that )"
                  "head has");
    }
  }
  return base;
}

}  // namespace perfgate::workspace
