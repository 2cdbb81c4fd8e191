#include "workspace/overlay/overlay.hpp"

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

Paths overlaid_files(const git::Snapshot& base, const git::Snapshot& head,
                     const config::Build& build, const fs::path& folder) {
  Paths paths;
  for (const std::string& written : build.overlay_globs()) {
    const std::string glob = glob_under(folder, written);
    const auto is_covered = [&](const auto& file) { return path_matches(glob, file.first); };
    for (const git::Snapshot* const files : {&base, &head}) {
      for (const auto& file : *files) {
        if (is_covered(file)) paths.insert(file.first);
      }
    }
    if (std::ranges::none_of(head, is_covered)) {
      throw Error(fmt::format("{}: the overlay {} matches no file in head", build.overlay_where,
                              quote(written)),
                  R"(give a glob relative to perfgate.toml, such as "bench/**", of files that )"
                  "head has");
    }
  }
  return paths;
}

git::Snapshot apply_overlay(git::Snapshot base, const git::Snapshot& head, const Paths& paths) {
  for (const std::string& path : paths) {
    base.erase(path);
    if (!head.contains(path)) continue;
    make_room(base, path);
    base[path] = head.at(path);
  }
  return base;
}

}  // namespace perfgate::workspace
