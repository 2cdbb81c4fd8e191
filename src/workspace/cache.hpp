#pragma once

#include <cstdint>
#include <string>

#include "os/file_lock.hpp"
#include "util/files.hpp"
#include "util/progress.hpp"

namespace perfgate::workspace {

// One side's folder in the cache, locked against other gates for as long as this lives.
class Entry {
 public:
  Entry(fs::path root, os::FileLock lock);

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path tree() const { return root_ / "tree"; }
  [[nodiscard]] fs::path tmp() const { return root_ / "tmp"; }
  [[nodiscard]] fs::path log() const { return root_ / "build.log"; }
  [[nodiscard]] fs::path stamp() const { return stamp_of(root_); }
  static fs::path stamp_of(const fs::path& root) { return root / "stamp"; }
  // For programs that are relinked in one run.
  static fs::path layouts_of(const fs::path& root) { return root / "layouts"; }

  // Clears away temporary files, and records the entry's size and that it was just used.
  void finish_use() const;

 private:
  fs::path root_;
  os::FileLock lock_;
};

class Cache {
 public:
  // Throws Error if `folder` cannot be used, or lies inside `checkout`.
  Cache(const fs::path& folder, std::uint64_t max_bytes, const fs::path& checkout);

  // $XDG_CACHE_HOME/perfgate, else ~/.cache/perfgate.
  static fs::path usual_folder();

  // The canonical folder that holds the entries.
  [[nodiscard]] const fs::path& builds() const { return builds_; }

  // Every name has the same length, so both sides' paths do. One hash has copies 0 and 1.
  static std::string entry_name(const std::string& hash, int copy);

  // Waits while another gate has it. Take entries in order of name, or two gates can deadlock.
  [[nodiscard]] Entry acquire(const std::string& name, Progress& progress) const;

  // Removes the least recently used entries until the cache fits. Locked ones are spared.
  void trim() const;

 private:
  fs::path builds_;
  std::uint64_t max_bytes_;
};

}  // namespace perfgate::workspace
