#include "workspace/tree/links.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>

namespace perfgate::workspace {
namespace {

// Only the way to the checkout is resolved: the links within it are those of one commit.
std::optional<fs::path> place_in(const fs::path& checkout, const fs::path& target) {
  fs::path above;
  for (const fs::path& part : target) {
    std::error_code error;
    if (const auto inside = path_within(fs::weakly_canonical(above /= part, error), checkout))
      return (*inside / target.lexically_relative(above) / "").lexically_normal().parent_path();
  }
  return std::nullopt;
}

// `paths` is a set or a map.
template <class Sorted>
bool has_any_at(const Sorted& paths, const std::string& place) {
  if (place == ".") return !paths.empty();
  return paths.contains(place) ||
         paths.lower_bound(place + '/') != paths.lower_bound(place + static_cast<char>('/' + 1));
}

// Whether the checkout has something there that the side lacks, such as ignored data.
bool holds_more(const fs::path& checkout, const fs::path& place, const git::Snapshot& files) {
  std::error_code error;
  if (files.contains(place)) return false;
  if (!fs::is_directory(checkout / place, error)) return fs::exists(checkout / place, error);
  if (!has_any_at(files, place)) return true;
  for (fs::recursive_directory_iterator item(checkout / place, error), end; !error && item != end;
       item.increment(error)) {
    if (!has_any_at(files, item->path().lexically_relative(checkout).lexically_normal()))
      return true;
  }
  return false;
}

}  // namespace

Links links_to_steer(const git::Snapshot& files, const Paths& differing, const fs::path& checkout) {
  Links links;
  for (const auto& [path, text] : git::link_targets(files)) {
    const fs::path from_top = (fs::path(path).parent_path() / text).lexically_normal();
    if (from_top.is_relative() && *from_top.begin() != "..") continue;
    const fs::path target = (checkout / from_top).lexically_normal();
    std::error_code missing;
    if (const auto place = place_in(checkout, target)) {
      links[path] = {*place, !has_any_at(differing, *place) && holds_more(checkout, *place, files)};
    } else if (from_top.is_relative() && fs::exists(target, missing)) {
      links[path] = {target};
    }
  }
  return links;
}

void steer_links(const Links& links, const git::Snapshot& files, const fs::path& checkout,
                 const fs::path& tree) {
  for (const auto& [path, link] : links) {
    const fs::path place = tree / path;
    std::error_code error;
    const bool is_built = !has_any_at(files, link.target) &&
                          fs::exists(tree / link.target, error) &&
                          !fs::is_empty(tree / link.target, error);
    const fs::path target = (link.is_shared && !is_built ? checkout : tree) / link.target;
    struct stat status {};
    if (lstat(place.c_str(), &status) != 0 || !S_ISLNK(status.st_mode) ||
        fs::read_symlink(place) == target || !fs::remove(place, error)) {
      continue;
    }
    fs::create_symlink(target, place);
    utimensat(AT_FDCWD, place.c_str(), std::array{status.st_atim, status.st_mtim}.data(),
              AT_SYMLINK_NOFOLLOW);
  }
}

}  // namespace perfgate::workspace
