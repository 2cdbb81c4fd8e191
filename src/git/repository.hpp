#pragma once

#include <memory>
#include <string>

#include "core/files.hpp"
#include "git/snapshot.hpp"

struct git_repository;

namespace perfgate::git {

struct Commit {
  std::string id;
  std::string subject;
};

// The user's repository. Nothing here writes to it, not even an object.
class Repository {
 public:
  // The repository that holds `folder`.
  explicit Repository(const fs::path& folder);

  // The canonical top of the working tree; for a bare repository, its own folder.
  [[nodiscard]] const fs::path& root() const { return root_; }

  [[nodiscard]] Commit resolve(const std::string& revision) const;
  [[nodiscard]] Commit merge_base(const std::string& one, const std::string& two) const;

  [[nodiscard]] Snapshot files_of(const Commit& commit) const;
  // With edits, deletions and untracked files, and without ignored ones.
  [[nodiscard]] Snapshot working_files() const;

 private:
  std::shared_ptr<git_repository> handle_;
  fs::path root_;
};

}  // namespace perfgate::git
