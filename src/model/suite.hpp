#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace perfgate {

inline constexpr std::size_t most_shards = 1000;

// One of the jobs that a suite is split over.
struct Shard {
  std::size_t number = 1;  // From 1.
  std::size_t count = 1;

  [[nodiscard]] bool is_whole() const { return count == 1; }
  [[nodiscard]] bool is_valid() const {
    return number >= 1 && number <= count && count <= most_shards;
  }
  [[nodiscard]] std::string text() const {
    return std::to_string(number) + "/" + std::to_string(count);
  }
};

// What a comparison set out to measure, by which `report` knows the parts of one run.
struct SuiteFacts {
  std::string config;  // From the top of the repository. Empty with none.
  // Each is a hash, and is empty if the run ended before that was known.
  std::string change;  // Base, and head's parents and tracked files.
  std::string terms;   // The config, the policy, and the flags that choose what is measured.
  std::string split;   // Every name that was dealt out to the shards.
  Shard shard;
};

}  // namespace perfgate
