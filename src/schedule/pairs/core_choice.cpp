#include "schedule/pairs/core_choice.hpp"

#include <algorithm>

namespace perfgate::schedule {

// Exiting blocks once. Waiting for a thread or a child would block again.
void CoreChoice::learn_from(const Sides<os::Usage>& pair) {
  if (state_ != State::unknown) return;
  if (pair.base.was_parallel() || pair.head.was_parallel()) {
    state_ = State::parallel;
  } else if (std::max(pair.base.blocks, pair.head.blocks) <= 1) {
    state_ = State::single;
  }
}

}  // namespace perfgate::schedule
