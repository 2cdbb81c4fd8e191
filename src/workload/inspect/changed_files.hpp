#pragma once

#include <map>
#include <optional>
#include <vector>

#include "os/process/file_watch.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// For a compiled Python module, its source; for any other file, itself.
fs::path source_of(const fs::path& file);

// A program, a library, or a script in a language that perfgate knows.
bool is_code(const fs::path& file, os::Use use);

// The folder that Python would have to search to import this module.
fs::path import_root_of(const fs::path& module);

// Whether it is a module of Python's standard library.
bool is_pythons_own(const fs::path& file);

// False if either cannot be read.
bool same_bytes(const fs::path& one, const fs::path& two);

// Knows the files that both built trees have, and that differ between them, by name and by content.
// Paths are relative to a tree.
class ChangedFiles {
 public:
  explicit ChangedFiles(const workspace::Workspace& workspace);

  [[nodiscard]] bool contains(const fs::path& path) const;

  // Those that a file outside the trees seems to be a copy or another version of, shortest first.
  [[nodiscard]] std::vector<fs::path> originals_of(const fs::path& file, os::Use use) const;

  // Whether one seems to be a source of this program: app.c or cmd/app/main.go for app, or any in a
  // Go module or a crate of that name.
  [[nodiscard]] bool has_source_of(const fs::path& program) const;

 private:
  Sides<fs::path> trees_;
  std::multimap<std::string, fs::path> by_name_;
  std::multimap<std::string, fs::path> by_program_;  // Sources, by what they may become.
  std::multimap<std::uintmax_t, std::pair<Side, fs::path>> by_size_;
  mutable std::map<fs::path, bool> differs_;
};

}  // namespace perfgate::workload
