#pragma once

#include <cstdint>
#include <vector>

#include "os/process/file_watch.hpp"

namespace perfgate::workload {

// Two byte-identical files can run at speeds a percent or two apart, for as long as their pages
// stay where they are in memory. Copying them anew before each pair turns that bias into noise,
// which the interval then allows for.
class FreshCopies {
 public:
  FreshCopies() = default;
  // Takes all the code that a launch used from `tree`, and as much of its data as is cheap to copy.
  FreshCopies(const os::FileUse& use, const fs::path& tree);

  [[nodiscard]] bool are_cheap() const;

  // Replaces each file by a copy with the same mode and date. False if some code could not be.
  [[nodiscard]] bool renew() const;

 private:
  std::vector<fs::path> code_;
  std::vector<fs::path> data_;
  std::uintmax_t code_bytes_ = 0;
};

}  // namespace perfgate::workload
