#include "os/event_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace perfgate::os {

std::optional<EventCounter> EventCounter::of_instructions() {
  return of(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

// Each child inherits the counter switched off, and its exec switches it on. We never exec.
// Use it for one launch: now and then it misses a second.
std::optional<EventCounter> EventCounter::of(std::uint32_t type, std::uint64_t event) {
  perf_event_attr wanted{};
  wanted.size = sizeof wanted;
  wanted.type = type;
  wanted.config = event;
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  wanted.disabled = 1;
  wanted.inherit = 1;
  wanted.enable_on_exec = 1;
  wanted.exclude_kernel = 1;
  wanted.exclude_hv = 1;
  Descriptor counter(
      static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!counter) return std::nullopt;
  return EventCounter(std::move(counter));
}

std::optional<double> EventCounter::total() const {
  struct {
    std::uint64_t count, enabled, running;
  } reading{};
  if (read(counter_.get(), &reading, sizeof reading) != sizeof reading || reading.count == 0 ||
      reading.running < reading.enabled) {
    return std::nullopt;
  }
  return static_cast<double>(reading.count);
}

}  // namespace perfgate::os
