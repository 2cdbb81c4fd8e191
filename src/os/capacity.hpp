#pragma once

#include <vector>

#include "util/files.hpp"

namespace perfgate::os {

// The hardware threads that this process may run on.
std::vector<int> allowed_cores();

// What the machine and its control groups let this process use.
class Capacity {
 public:
  // `root` holds proc and sys.
  explicit Capacity(fs::path root = "/") : root_(std::move(root)) {}

  // The first of these threads in each physical core.
  [[nodiscard]] std::vector<int> separate(std::vector<int> threads) const;
  // As in Host.
  [[nodiscard]] double core_quota() const;
  // Bytes that could be used without swapping.
  [[nodiscard]] double free_memory() const;

 private:
  // This process's group of version 2, and those above it.
  [[nodiscard]] std::vector<fs::path> groups() const;

  fs::path root_;
};

}  // namespace perfgate::os
