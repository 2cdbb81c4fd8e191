#pragma once

#include <sched.h>
#include <sys/types.h>

#include <array>

#include "util/stopwatch.hpp"

// Cores differ in speed from moment to moment, so the two sides must meet the same ones.
namespace perfgate::os {

// Moves a thread to a core that it may use, and keeps it there while this lives. That must be
// brief, as a hold passes to the threads that it starts. Thread 0 is the caller.
class CoreHold {
 public:
  enum class Where { on, off };  // The second is any core but that one.

  CoreHold(pid_t thread, int core, Where where = Where::on);
  CoreHold(const CoreHold&) = delete;
  CoreHold& operator=(const CoreHold&) = delete;
  ~CoreHold();

 private:
  pid_t thread_;
  cpu_set_t usual_{};
  bool holds_ = false;
};

// Has two programs that run at once trade their cores, again and again.
class CoreTrade {
 public:
  static constexpr int milliseconds_between_trades = 10;

  // Trades if that is due, and each has been running as one thread since the last call.
  void serve(const std::array<pid_t, 2>& launchers);

 private:
  Stopwatch since_the_last_;
  std::array<pid_t, 2> runners_{};
};

}  // namespace perfgate::os
