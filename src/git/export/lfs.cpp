#include "git/export/lfs.hpp"

#include <re2/re2.h>

namespace perfgate::git {

fs::path lfs_folder(git_repository* repository) {
  const std::string storage = config_value(repository, "lfs.storage");
  return fs::path(git_repository_commondir(repository)) / (storage.empty() ? "lfs" : storage) /
         "objects";
}

std::optional<fs::path> lfs_object(std::string_view content) {
  static const RE2 field("\noid sha256:([0-9a-f]{64})");
  std::string id;
  if (content.size() > max_lfs_pointer_bytes ||
      !content.starts_with("version https://git-lfs.github.com/spec/") ||
      !RE2::PartialMatch(std::string(content), field, &id)) {
    return std::nullopt;
  }
  return fs::path(id.substr(0, 2)) / id.substr(2, 2) / id;
}

}  // namespace perfgate::git
