#pragma once

#include <optional>

#include "util/files.hpp"

namespace perfgate::os {

// An exclusive lock between processes, which the kernel releases if its holder dies. The file
// exists only while the lock is held.
class FileLock {
 public:
  // Empty if another holds it.
  static std::optional<FileLock> try_acquire(const fs::path& path);

  FileLock(FileLock&&) = default;
  FileLock& operator=(FileLock&&) = delete;
  ~FileLock();

 private:
  FileLock(fs::path path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

  fs::path path_;
  Descriptor file_;
};

}  // namespace perfgate::os
