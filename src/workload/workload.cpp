#include "workload/workload.hpp"

namespace perfgate::workload {

std::vector<Runs> Workload::take(std::span<const PairSpec> specs) {
  std::vector<Runs> all;
  std::vector<os::Launch> launches;
  std::vector<std::pair<std::size_t, Side>> owners;

  const auto add = [&](std::size_t pair, Side side, const PairSpec& spec) {
    if (const auto fault = prepare(side)) {
      for (Sides<Run>& runs : all[pair]) runs[side] = {.fault = fault};
      return;
    }
    os::Launch& next = launches.emplace_back(launch(side, spec));
    if (spec.overlap != Overlap::slices) next.core = spec.core;
    next.turn_seconds = spec.turn_seconds;
    next.timeout = spec.timeout.value_or(next.timeout);
    next.watching = spec.watching;
    owners.emplace_back(pair, side);
  };
  const auto run_those_added = [&] {
    if (launches.empty()) return;
    std::vector<os::Finished> finished = host_.run_together(std::exchange(launches, {}));
    auto next = finished.begin();
    for (const auto& [pair, side] : std::exchange(owners, {})) {
      std::vector<Run> runs = read(side, specs[pair], std::move(*next++));
      for (std::size_t i = 0; i < runs.size(); ++i) all[pair][i][side] = std::move(runs[i]);
    }
  };

  for (std::size_t pair = 0; pair < specs.size(); ++pair) {
    const PairSpec& spec = specs[pair];
    all.emplace_back(std::max<std::size_t>(spec.cases.size(), 1));
    for (const Side side : spec.order) {
      if (spec.sides[side]) add(pair, side, spec);
      if (spec.overlap != Overlap::none) continue;
      run_those_added();
      const Run& run = all[pair].front()[side];
      if (run.fault && run.fault->kind != FaultKind::timeout && run.file_use &&
          run.file_use->disturbed) {
        PairSpec unwatched = spec;
        unwatched.watching = os::Watching::nothing;
        add(pair, side, unwatched);
        run_those_added();
      }
    }
  }
  run_those_added();
  return all;
}

}  // namespace perfgate::workload
