#pragma once

#include <sys/types.h>

#include "util/stopwatch.hpp"

namespace perfgate::os {

// The most memory that the processes below one were seen to hold at once. A page that several of
// them share counts once.
class TreeMemory {
 public:
  static constexpr int milliseconds_between_looks = 4;

  explicit TreeMemory(pid_t root) : root_(root) {}

  // Looks if that is due: less often in a large tree, so that looking takes a twentieth of a core.
  void sample();
  // 0 unless it has seen several processes.
  [[nodiscard]] double peak_bytes() const { return peak_; }

 private:
  pid_t root_;
  Stopwatch clock_;
  double next_look_ = 0;
  double peak_ = 0;
};

}  // namespace perfgate::os
