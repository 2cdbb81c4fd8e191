#include "os/process/tree_memory.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "util/files.hpp"

namespace perfgate::os {
namespace {

std::vector<pid_t> descendants_of(pid_t root) {
  std::vector<pid_t> all{root};
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::error_code gone;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", all[i]), gone), end;
         thread != end; thread.increment(gone)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) all.push_back(child);
    }
  }
  all.erase(all.begin());
  return all;
}

double resident_bytes(pid_t pid) {
  double size = 0;
  double pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> size >> pages;
  return pages * getpagesize();
}

double own_share_of_bytes(pid_t pid) {
  std::ifstream file(fmt::format("/proc/{}/smaps_rollup", pid));
  double kibibytes = 0;
  for (std::string word; file >> word && word != "Pss:";) {
  }
  file >> kibibytes;
  return kibibytes * 1024;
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
    for (const pid_t pid : processes) bytes += own_share_of_bytes(pid);
    peak_ = std::max(peak_, bytes);
  }
  next_look_ = start + std::max(milliseconds_between_looks * 1e-3, 20 * (clock_.seconds() - start));
}

}  // namespace perfgate::os
