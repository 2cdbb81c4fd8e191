#pragma once

#include <map>
#include <vector>

#include "os/process/file_watch.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workspace {

// Knows the files that both built trees have, and that differ between them, by name and by content.
// Its paths are relative to a tree, but for those of the outside files that it is asked about.
class ChangedFiles {
 public:
  struct Original {
    fs::path path;
    bool
        is_exact;  // It has the same bytes, or is found by the same name. If not, it is only alike.
  };

  // `workspace` must outlive this. The trees are listed when that is first needed.
  explicit ChangedFiles(const Workspace& workspace) : workspace_(workspace) {}

  [[nodiscard]] bool contains(const fs::path& path) const;
  // The files of a side's tree, changed or not, that have the same bytes.
  [[nodiscard]] std::vector<fs::path> copies_of(const fs::path& file, Side side) const;
  // Those that a file is a copy or another version of. The surest and shortest comes first.
  [[nodiscard]] std::vector<Original> originals_of(const fs::path& file, os::Use use) const;
  // Those that a program or an object file is named for: app.c or cmd/app/main.go for app, or any
  // in a Go module or a crate of that name, and app.c for app.o or app.c.o.
  [[nodiscard]] std::vector<fs::path> sources_of(const fs::path& file) const;

 private:
  struct Index {
    std::multimap<std::string, fs::path> by_name;
    std::multimap<std::string, fs::path> by_product;  // Sources, by what they may become.
    Sides<std::multimap<std::uintmax_t, fs::path>> by_size;
  };

  [[nodiscard]] const fs::path& tree(Side side) const { return workspace_.tree(side).site.tree; }
  [[nodiscard]] const Index& index() const;

  const Workspace& workspace_;
  mutable std::optional<Index> index_;
  mutable std::map<fs::path, bool> differs_;
};

}  // namespace perfgate::workspace
