#include "workload/workload.hpp"

namespace perfgate::workload {

Run Workload::run(Side side, int core, os::Watching watching) {
  if (auto fault = prepare(side)) return {.fault = std::move(fault)};
  os::Launch next = launch(side, 0);
  next.core = core;
  next.watching = watching;
  return read(side, 0, host_.run(next));
}

Sides<Run> Workload::run_each(Order order, int core, os::Watching watching) {
  Sides<Run> runs;
  for (const Side side : order) {
    if (!can_run(side)) continue;
    Run& own = runs[side] = run(side, core, watching);
    const bool may_be_our_doing = own.file_use && own.file_use->disturbed;
    if (own.fault && own.fault->kind != FaultKind::timeout && may_be_our_doing)
      own = run(side, core);
  }
  return runs;
}

}  // namespace perfgate::workload
