#pragma once

#include "schedule/pairs/clash.hpp"
#include "schedule/pairs/cost_meter.hpp"
#include "schedule/pairs/schedule.hpp"
#include "schedule/pairs/solo_signs.hpp"

// A round is some lockstep pairs of one benchmark that run at once, each in a lane: a core of its
// own.
namespace perfgate::schedule {

// As far as the machine, the user and the first pair allow. `cores` counts the host's.
std::size_t lanes_for(const Bench& bench, std::size_t cores);

// The most pairs that the next round may have, after `had` of them.
std::size_t room_in_a_round(const Terms& terms, std::size_t had);

struct RoundPlan {
  const std::vector<workload::Order>& orders;  // One for each lane.
  const std::vector<int>& cores;               // At least as many.
  double timeout;
  bool is_hasty;  // As in LockstepAudit.
};

struct Round {
  std::vector<Usages> costs;             // For each lane.
  std::vector<int> cores;                // Likewise.
  Sides<std::optional<Mishap>> mishaps;  // A crash, if there was one.
  // A wait that strikes only some runs may miss every solo pair, and CPU time would not show it.
  bool head_waited = false;
};

Round run_round(Bench& bench, const Terms& terms, const CostMeter& meter, const RoundPlan& plan);

}  // namespace perfgate::schedule
