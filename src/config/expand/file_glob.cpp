#include "config/expand/file_glob.hpp"

#include <algorithm>

#include "util/glob.hpp"
#include "util/shell/command.hpp"

namespace perfgate::config {
namespace {

std::string prefix_of(const fs::path& folder) {
  const std::string prefix = (folder / "").lexically_normal();
  return prefix == "." || prefix == "./" ? "" : prefix;
}

bool has_hidden_name(const std::string& path) {
  return path.starts_with('.') || path.find("/.") != std::string::npos;
}

}  // namespace

FileGlob::FileGlob(const std::string& text) {
  const std::size_t slash = text.rfind('/', text.find_first_of("*?["));
  rest_ = text.substr(slash + 1);
  if (rest_.empty()) rest_ = "*";
  if (slash != std::string::npos) root_ = prefix_of(text.substr(0, slash + 1));
  if (const std::string home = variable("HOME"); !home.empty() && text.starts_with("~/"))
    root_ = home + root_.string().substr(1);
}

bool FileGlob::matches(const std::string& path) const {
  return (!has_hidden_name(path) || has_hidden_name(rest_)) && path_matches(rest_, path);
}

std::vector<std::string> FileGlob::matches_in(const git::Snapshot& files,
                                              const fs::path& folder) const {
  const std::string prefix = prefix_of(folder);
  std::vector<std::string> found;
  for (auto file = files.lower_bound(prefix);
       file != files.end() && file->first.starts_with(prefix); ++file) {
    if (std::string path = file->first.substr(prefix.size()); matches(path))
      found.push_back(std::move(path));
  }
  return found;
}

std::vector<std::string> FileGlob::matches_on_disk(const fs::path& folder, std::size_t most) const {
  const std::string prefix = prefix_of(folder);
  const bool has_depth = rest_.find("**") != std::string::npos;
  const auto levels = std::ranges::count(rest_, '/');
  std::vector<std::string> found;
  if (!fs::is_directory(prefix)) return found;
  for (fs::recursive_directory_iterator item(prefix), end; item != end && found.size() < most;
       ++item) {
    std::string path = item->path().string().substr(prefix.size());
    if (item->is_regular_file()) {
      if (matches(path)) found.push_back(std::move(path));
    } else if ((has_hidden_name(path) && !has_hidden_name(rest_)) ||
               (!has_depth && item.depth() >= levels && !matches(path))) {
      item.disable_recursion_pending();
    }
  }
  std::ranges::sort(found);
  return found;
}

git::Snapshot files_under(const git::Snapshot& files, const fs::path& folder) {
  std::string prefix = prefix_of(folder);
  if (prefix.empty()) return files;
  const auto first = files.lower_bound(prefix);
  ++prefix.back();
  return {first, files.lower_bound(prefix)};
}

}  // namespace perfgate::config
