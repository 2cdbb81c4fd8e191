#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/profile.hpp"

// Who called whom, for flame graphs. Both classes forget their lightest half when they are full, so
// that their memory is bounded. Private to this folder.
namespace perfgate::formats {

class CallTree {
 public:
  // `regions` begins with the outermost.
  void add(std::span<const std::size_t> regions, double cost);
  // `renumbered` gives this tree's number for each region of the other.
  void add(const std::vector<StackFrame>& other, const std::vector<std::size_t>& renumbered);
  // Empty if nothing was added.
  std::vector<StackFrame> take();

 private:
  std::size_t child(std::size_t parent, std::size_t region);
  void make_room();

  std::vector<StackFrame> frames_{1};
  std::unordered_map<std::uint64_t, std::size_t> children_;
  double forgotten_up_to_ = -1;
};

// For profiles that have callers and callees, but no whole stacks.
class CallGraph {
 public:
  void add(std::size_t caller, std::size_t callee, double inclusive);
  // Takes a region to divide its cost in the same way, whoever called it.
  [[nodiscard]] std::vector<StackFrame> unfold(const Profile& profile) const;

 private:
  std::unordered_map<std::uint64_t, double> calls_;
};

}  // namespace perfgate::formats
