#pragma once

#include <cstdint>
#include <optional>

#include "util/files.hpp"

namespace perfgate::os {

// False for an ordinary user, at the usual kernel.perf_event_paranoid of 2.
bool may_profile_the_kernel();

// Counts an event in all the programs that this process starts while the counter lives, in user
// space only, and not in this process itself.
class EventCounter {
 public:
  // Empty where the machine has no such counter, or does not let us use it.
  static std::optional<EventCounter> of_instructions();
  // `type` and `event` are as for perf_event_open.
  static std::optional<EventCounter> of(std::uint32_t type, std::uint64_t event);

  // The total for the programs that have ended. Empty if the counter was not theirs throughout.
  [[nodiscard]] std::optional<double> total() const;

 private:
  explicit EventCounter(Descriptor counter) : counter_(std::move(counter)) {}

  Descriptor counter_;
};

}  // namespace perfgate::os
