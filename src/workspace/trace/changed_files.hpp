#pragma once

#include <map>
#include <vector>

#include "os/process/file_watch.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workspace {

// Knows the files that differ between the sides, by name and by content. Its paths are relative to
// a tree, but for those of the outside files that it is asked about.
class ChangedFiles {
 public:
  enum class Scope {
    exported,  // As builds meet them: the files of the commits, and the archives made of those.
    built,     // As launches do: all that both built trees have.
  };

  // `workspace` must outlive this. The trees are listed when that is first needed.
  ChangedFiles(const Workspace& workspace, Scope scope) : workspace_(workspace), scope_(scope) {}

  [[nodiscard]] bool contains(const fs::path& path) const;
  // The files of a side's tree, changed or not, that have the same bytes.
  [[nodiscard]] std::vector<fs::path> copies_of(const fs::path& file, Side side) const;
  // Those that a file is a copy or another version of. The shortest comes first.
  [[nodiscard]] std::vector<fs::path> originals_of(const fs::path& file, os::Use use) const;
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
  Scope scope_;
  mutable std::optional<Index> index_;
  mutable std::map<fs::path, bool> differs_;
};

}  // namespace perfgate::workspace
