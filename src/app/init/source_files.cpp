#include "app/init/source_files.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace perfgate::app {
namespace {

bool is_foreign(const fs::path& folder) {
  static const RE2 name(
      R"((?i)\..*|vendor|node_modules|testdata|site-packages|target|venv|examples?|_?deps|)"
      R"(third[_-]?party|3rdparty|extern(al)?|subprojects)");
  std::error_code unreadable;
  return RE2::FullMatch(folder.filename().string(), name) ||
         std::ranges::any_of(
             std::array{".git", "pyvenv.cfg", "CMakeCache.txt"},
             [&](const char* sign) { return fs::exists(folder / sign, unreadable); });
}

}  // namespace

SourceFiles::SourceFiles(fs::path top) : top_(std::move(top)) {
  constexpr int deepest = 12;
  std::set<std::pair<int, fs::path>> found;
  for (fs::recursive_directory_iterator walk(top_, fs::directory_options::skip_permission_denied),
       end;
       walk != end; ++walk) {
    std::error_code broken_link;
    if (walk->is_regular_file(broken_link)) {
      found.emplace(walk.depth(), walk->path().lexically_relative(top_));
    } else if (walk.depth() == deepest || is_foreign(walk->path())) {
      walk.disable_recursion_pending();
    }
  }
  for (const auto& [depth, file] : found) files_.push_back(file);
}

std::vector<fs::path> SourceFiles::with(const RE2& path, const RE2& content) const {
  std::vector<fs::path> found;
  std::ranges::copy_if(files_, std::back_inserter(found), [&](const fs::path& file) {
    return RE2::PartialMatch(file.string(), path) &&
           (content.pattern().empty() || RE2::PartialMatch(text_of(file), content));
  });
  return found;
}

}  // namespace perfgate::app
