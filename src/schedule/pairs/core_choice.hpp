#pragma once

#include "model/side.hpp"
#include "os/process/run.hpp"

namespace perfgate::schedule {

// The cores of a shared machine differ in speed from moment to moment, so two short launches are
// several times more alike on one core than on whichever are free. That would hide parallelism, so
// they are held to one only after a free pair has shown that neither side has a second thread.
class CoreChoice {
 public:
  void learn_from(const Sides<os::Usage>& pair);

  [[nodiscard]] bool holds_to_one() const { return state_ == State::single; }

 private:
  enum class State { unknown, single, parallel };
  State state_ = State::unknown;
};

}  // namespace perfgate::schedule
