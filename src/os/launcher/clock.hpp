#pragma once

#include <cstdint>
#include <ctime>

namespace perfgate::os {

inline std::int64_t nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000LL + now.tv_nsec;
}

}  // namespace perfgate::os
