#include "os/process/turns/cores.hpp"

#include <utility>

#include "os/process/tree/process_tree.hpp"

namespace perfgate::os {

CoreHold::CoreHold(pid_t thread, int core, Where where) : thread_(thread) {
  if (core < 0 || sched_getaffinity(thread, sizeof usual_, &usual_) != 0) return;
  cpu_set_t cores = usual_;
  CPU_CLR(core, &cores);
  if (where == Where::on) CPU_XOR(&cores, &cores, &usual_);
  holds_ = sched_setaffinity(thread, sizeof cores, &cores) == 0;
}

CoreHold::~CoreHold() {
  if (holds_) sched_setaffinity(thread_, sizeof usual_, &usual_);
}

void CoreTrade::serve(const std::array<pid_t, 2>& launchers) {
  if (1000 * since_the_last_.seconds() < milliseconds_between_trades) return;
  since_the_last_ = Stopwatch();
  const Placement first = lone_runner_below(launchers[0]);
  const Placement second = lone_runner_below(launchers[1]);
  // A process that has just started may be counting its cores.
  const std::array runners{first.process, second.process};
  if (std::exchange(runners_, runners) != runners || first.process == 0 || second.process == 0)
    return;
  const CoreHold of_the_first(first.process, second.core);
  const CoreHold of_the_second(second.process, first.core);
}

}  // namespace perfgate::os
