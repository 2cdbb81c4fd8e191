#include "git/changed_lines.hpp"

#include "git/libgit2.hpp"

namespace perfgate::git {

std::vector<Sides<LineRange>> changed_lines(std::string_view before, std::string_view after) {
  start_library();
  git_diff_options options;
  check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION), "compare two files");
  options.context_lines = 0;
  const auto take = [](const git_diff_delta* /*delta*/, const git_diff_hunk* hunk, void* lines) {
    const auto range = [](int first, int count) {
      return LineRange{static_cast<std::size_t>(first), static_cast<std::size_t>(count)};
    };
    static_cast<std::vector<Sides<LineRange>>*>(lines)->push_back(
        {range(hunk->old_start, hunk->old_lines), range(hunk->new_start, hunk->new_lines)});
    return 0;
  };
  std::vector<Sides<LineRange>> lines;
  check(git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr,
                         &options, nullptr, nullptr, take, nullptr, &lines),
        "compare two files");
  return lines;
}

}  // namespace perfgate::git
