#include "os/process/tree/tree_memory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "os/process/tree/process_tree.hpp"
#include "util/files.hpp"

namespace perfgate::os {
namespace {

double resident_bytes(pid_t pid) {
  double size = 0;
  double pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> size >> pages;
  return pages * getpagesize();
}

}  // namespace

void TreeMemory::sample() {
  const double start = clock_.seconds();
  if (start < next_look_) return;
  const std::vector<pid_t> processes = descendants_of(root_);
  double resident = 0;
  double largest = 0;
  for (const pid_t pid : processes) {
    const double bytes = resident_bytes(pid);
    resident += bytes;
    largest = std::max(largest, bytes);
  }
  // Shares take a walk through all pages, which is spared where it can show no new peak.
  constexpr double least_that_matters = 4 * mebibyte;
  if (resident > 1.01 * peak_ && resident > largest + least_that_matters) {
    double bytes = 0;
    for (const pid_t pid : processes) bytes += bytes_in(pid, "smaps_rollup", "Pss:");
    peak_ = std::max(peak_, bytes);
  }
  next_look_ = start + std::max(milliseconds_between_looks * 1e-3, 20 * (clock_.seconds() - start));
}

}  // namespace perfgate::os
