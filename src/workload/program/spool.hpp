#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/files.hpp"

namespace perfgate::workload {

// Keeps a program's output: in memory while it is small, then on disk, up to max_input_bytes.
class Spool {
 public:
  void add(std::string_view chunk);
  // Throws Error if there was too much.
  std::string take();

 private:
  std::string pending_;
  std::size_t size_ = 0;
  std::optional<TemporaryFolder> folder_;
};

}  // namespace perfgate::workload
