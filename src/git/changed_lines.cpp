#include "git/changed_lines.hpp"

#include <algorithm>

#include "git/libgit2.hpp"

namespace perfgate::git {

std::set<std::size_t> changed_lines(std::string_view before, std::string_view after) {
  start_library();
  git_diff_options options;
  check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION), "compare two files");
  options.context_lines = 0;
  const auto take = [](const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* lines) {
    for (int line = 0; line < std::max(hunk->new_lines, 1); ++line)
      static_cast<std::set<std::size_t>*>(lines)->insert(
          static_cast<std::size_t>(std::max(hunk->new_start + line, 1)));
    return 0;
  };
  std::set<std::size_t> lines;
  check(git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr,
                         &options, nullptr, nullptr, take, nullptr, &lines),
        "compare two files");
  return lines;
}

}  // namespace perfgate::git
