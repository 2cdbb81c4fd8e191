#include "support/scripted_host.hpp"

#include <algorithm>
#include <map>

namespace perfgate::testing {

std::vector<os::Finished> ScriptedHost::run_together(std::span<const os::Launch> launches) {
  std::vector<Behaviour> programs;
  std::map<int, double> cpu_seconds;  // By core.
  for (const os::Launch& launch : launches)
    cpu_seconds[launch.core] += programs.emplace_back(script_(launch, launches.size())).cpu_seconds;

  std::vector<os::Finished> all(launches.size());
  double longest = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const os::Launch& launch = launches[i];
    Behaviour& program = programs[i];
    os::Finished& finished = all[i];
    const double wall = cpu_seconds[launch.core] / (launch.core < 0 ? program.threads : 1) +
                        program.waiting_seconds;
    finished.timed_out = wall > launch.timeout;
    finished.failure = finished.timed_out ? "timed out" : program.failure;
    finished.crashed = program.crashed;
    finished.turns = program.turns;
    finished.usage = {std::min(wall, launch.timeout), program.cpu_seconds, program.peak_bytes,
                      program.threads + (program.waiting_seconds > 0 ? 1 : 0)};
    if (launch.on_output) launch.on_output(os::Stream::output, program.prints);
    finished.tail = std::move(program.prints);
    if (launch.watching != os::Watching::nothing) finished.file_use = program.uses;
    longest = std::max(longest, finished.usage.wall_seconds);
  }
  now_ += longest;
  return all;
}

}  // namespace perfgate::testing
