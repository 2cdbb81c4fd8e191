#pragma once

#include <optional>
#include <string_view>

#include "git/libgit2.hpp"

// Git LFS keeps a short pointer in the commit, and the content beside the repository's objects.
namespace perfgate::git {

inline constexpr std::size_t max_lfs_pointer_bytes = 1024;

// The folder of the repository's LFS content.
fs::path lfs_folder(git_repository* repository);

// If `content` is a pointer: the file, under lfs_folder, that it stands for. It may be missing.
std::optional<fs::path> lfs_object(std::string_view content);

}  // namespace perfgate::git
