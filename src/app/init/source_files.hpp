#pragma once

#include <re2/re2.h>

#include <vector>

#include "util/files.hpp"

namespace perfgate::app {

// A project's own files on disk: not those of its dependencies, its examples or its builds.
class SourceFiles {
 public:
  explicit SourceFiles(fs::path top);

  // Those whose path from the top has a match of `path`, and whose text has one of `content`.
  // Nearest the top first.
  [[nodiscard]] std::vector<fs::path> with(const RE2& path, const RE2& content = RE2("")) const;

  // The nearest folder, from the file's own upward, that has one of these. Empty for the top.
  [[nodiscard]] fs::path project_of(const fs::path& file,
                                    const std::vector<const char*>& names) const {
    return nearest_folder_with(names, top_, file);
  }

  [[nodiscard]] bool has(const fs::path& path) const { return fs::exists(top_ / path); }
  [[nodiscard]] std::string text_of(const fs::path& file) const { return read_file(top_ / file); }

 private:
  fs::path top_;
  std::vector<fs::path> files_;
};

}  // namespace perfgate::app
