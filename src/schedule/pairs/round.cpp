#include "schedule/pairs/round.hpp"

#include <fmt/format.h>

#include <limits>

#include "policy/evidence/looks.hpp"

namespace perfgate::schedule {
namespace {

// Solo pairs have the machine to themselves, so more lanes than this gain little.
constexpr std::size_t most_lanes_unasked = 4;

// A round's pairs share one copy of the program, so no verdict may rest on fewer rounds.
constexpr std::size_t fewest_rounds_for_a_look = 4;

// Seconds. Shorter turns are no sharper.
constexpr double short_turn = 0.001;

// A harness may say that a benchmark failed, and exit with 0.
Fault no_time_from(const workload::Workload& workload, Side side, const os::Finished& finished) {
  return {FaultKind::unreadable,
          side,
          {fmt::format("on {}, {} reported no time", name_of(side),
                       quote(workload.outline().heading.main.benchmark)),
           "run it there, and repair it", finished.last_lines(10)}};
}

// A timed part may also lag by the luck of the turns, but then the whole launch does not.
bool shows_head_waiting(const Usages& cost, const Usages& whole) {
  const auto lag = [](const Usages& pair) {
    return pair.head.wall_seconds - pair.base.wall_seconds -
           std::max(pair.head.cpu_seconds - pair.base.cpu_seconds, 0.0);
  };
  return cost.head.blocks > cost.base.blocks && lag(cost) > cost.base.cpu_seconds / 2 &&
         lag(whole) > 4 * short_turn;
}

}  // namespace

std::size_t lanes_for(const Bench& bench, std::size_t cores) {
  if (!bench.workload.findings().leaves_files_alone ||
      bench.workload.outline().prepares_each_launch)
    return 1;
  const auto wanted = static_cast<double>(std::min(bench.jobs.value_or(most_lanes_unasked), cores));
  return static_cast<std::size_t>(std::max(std::min(wanted, bench.host.core_quota()), 1.0));
}

std::size_t room_in_a_round(const Terms& terms, std::size_t had) {
  std::size_t room = std::numeric_limits<std::size_t>::max();
  for (const auto& [series, rule] : terms.all) {
    const std::size_t look = policy::next_look(*rule, rule->drop_first + had) - rule->drop_first;
    if (look > had) room = std::min({room, look - had, look / fewest_rounds_for_a_look});
  }
  return std::max<std::size_t>(room, 1);
}

Round run_round(Bench& bench, const Terms& terms, const CostMeter& meter, const RoundPlan& plan) {
  workload::Workload& workload = bench.workload;
  Round round{.costs = std::vector<Usages>(plan.orders.size())};
  bench.move_files(plan.orders.front(), terms);

  const std::size_t first_core = bench.accidents.draw(plan.cores.size());
  std::vector<os::Launch> launches;
  for (std::size_t lane = 0; lane < plan.orders.size(); ++lane) {
    bench.vary();
    round.cores.push_back(plan.cores[(first_core + lane) % plan.cores.size()]);
    for (const Side side : plan.orders[lane]) {
      if (const auto fault = workload.prepare(side)) {
        round.mishaps[side] = {*fault};
        return round;
      }
      os::Launch& launch = launches.emplace_back(workload.launch(side, lane));
      launch.core = round.cores.back();
      launch.turn_seconds = plan.is_hasty ? short_turn : 0;
      launch.timeout = plan.timeout;
    }
  }

  const std::vector<os::Finished> all = bench.host.run_together(launches);
  auto next = all.begin();
  for (std::size_t lane = 0; lane < plan.orders.size(); ++lane) {
    Usages whole;
    for (const Side side : plan.orders[lane]) {
      const os::Finished& finished = *next++;
      whole[side] = finished.usage;
      const workload::Run run = workload.read(side, lane, finished);
      const auto cost = meter.read(run);
      round.costs[lane][side] = cost.value_or(run.usage);
      if ((run.fault || !cost) && (!round.mishaps[side] || finished.crashed)) {
        round.mishaps[side] = {run.fault ? *run.fault : no_time_from(workload, side, finished),
                               finished.crashed};
      }
    }
    round.head_waited = round.head_waited || shows_head_waiting(round.costs[lane], whole);
  }
  return round;
}

}  // namespace perfgate::schedule
