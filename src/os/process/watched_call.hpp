#pragma once

#include <fcntl.h>
#include <linux/seccomp.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/files.hpp"

namespace perfgate::os {

// A call that opens, executes or puts in place a file.
struct FileCall {
  int folder = AT_FDCWD;
  std::uint64_t path_address = 0;
  int open_flags = O_RDONLY;
  bool executes = false;
  int source_folder = AT_FDCWD;  // Of a rename or a link, as is the next.
  std::uint64_t source_address = 0;
};

// A 32-bit program's call gets the number that it has here, or -1 if no plain watch stops at it.
// Empty for an instruction set that is not known.
std::optional<seccomp_data> as_native(seccomp_data call);

// It must be one of calls::of_files.
FileCall decode(const seccomp_data& call);

// Lets a watched call go on. False if a signal has cut it short.
bool let_go_on(const Descriptor& listener, std::uint64_t call);

// A process that waits in a watched call. Each answer is empty if it cannot be read.
class Caller {
 public:
  explicit Caller(std::uint32_t pid) : pid_(pid) {}

  // Whether it has been asked, and the system forbade that, as Yama may.
  [[nodiscard]] bool is_hidden() const { return is_hidden_; }

  [[nodiscard]] std::string bytes_at(std::uint64_t address, std::size_t most) const;
  [[nodiscard]] std::string text_at(std::uint64_t address) const;
  // A list such as argv.
  [[nodiscard]] std::vector<std::string> texts_at(std::uint64_t address) const;

  // The absolute path that `name` is from an open folder or AT_FDCWD. No name is the folder itself,
  // which may then be any open file.
  [[nodiscard]] std::string path(int folder, const std::string& name) const;

 private:
  std::uint32_t pid_;
  mutable Descriptor memory_;
  mutable bool is_hidden_ = false;
};

}  // namespace perfgate::os
