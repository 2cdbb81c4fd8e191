#pragma once

#include <map>
#include <set>
#include <string>

#include "util/files.hpp"

namespace perfgate::os {

enum class Use { read, executed };

// The regular files that a launch used, by canonical path. Those that it wrote first are left out.
struct FileUse {
  std::map<fs::path, Use> files;
  std::set<fs::path> overwritten;      // Opened to be changed, other than by appending.
  std::set<fs::path> written;          // Created, written, or renamed or linked into place.
  std::set<fs::path> created;          // Those of them that were not there before.
  std::set<fs::path> absent_programs;  // What it tried to execute, and could not.
  bool ran_what_it_wrote = false;
  // It needed ptrace, or privileges that a watched program cannot gain.
  bool was_hindered = false;
  // Watching may have changed what it did: it was hindered, or a signal cut a watched call short.
  bool disturbed = false;
};

// The gate's end of a launcher's seccomp listener.
class FileWatch {
 public:
  explicit FileWatch(Descriptor listener) : listener_(std::move(listener)) {}

  [[nodiscard]] int descriptor() const { return listener_.get(); }
  // Records the call that is waiting, and lets it go on.
  void serve();
  [[nodiscard]] FileUse result() const;

 private:
  void record(const std::string& path, bool executes, int open_flags);

  Descriptor listener_;
  std::map<std::string, Use> used_;
  std::map<std::string, bool> written_;  // Whether it was created.
  std::set<std::string> overwritten_;
  std::set<fs::path> absent_programs_;
  bool ran_what_it_wrote_ = false;
  bool was_hindered_ = false;
  bool disturbed_ = false;
};

}  // namespace perfgate::os
