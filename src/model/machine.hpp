#pragma once

#include <cstdint>
#include <string>

namespace perfgate {

struct Machine {
  std::string hostname;
  std::string cpu;
  std::string os;
  std::string architecture;
  std::uint64_t cores = 0;
  std::uint64_t memory = 0;
};

// The batch job that measured a result.
struct BatchJob {
  std::string id;
  std::string nodes;  // As Slurm lists them: "n[1-2]".
  Machine machine;    // The first of them.
};

}  // namespace perfgate
