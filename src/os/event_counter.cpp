#include "os/event_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace perfgate::os {
namespace {

Descriptor open_event(perf_event_attr wanted) {
  wanted.size = sizeof wanted;
  wanted.disabled = 1;
  wanted.exclude_hv = 1;
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

bool may_profile_the_kernel() {
  perf_event_attr wanted{};
  wanted.type = PERF_TYPE_SOFTWARE;
  wanted.config = PERF_COUNT_SW_CPU_CLOCK;
  return static_cast<bool>(open_event(wanted));
}

std::optional<EventCounter> EventCounter::of_instructions() {
  return of(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

// Each child inherits the counter switched off, and its exec switches it on. We never exec.
// Use it for one launch: now and then it misses a second.
std::optional<EventCounter> EventCounter::of(std::uint32_t type, std::uint64_t event) {
  perf_event_attr wanted{};
  wanted.type = type;
  wanted.config = event;
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  wanted.inherit = 1;
  wanted.enable_on_exec = 1;
  wanted.exclude_kernel = 1;
  Descriptor counter = open_event(wanted);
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
