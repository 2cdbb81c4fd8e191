#include "schedule/audits/solo_signs.hpp"

#include <cmath>

#include "schedule/audits/audit.hpp"
#include "stats/descriptive.hpp"

namespace perfgate::schedule {
namespace {

struct Waiting {
  double in_a_lucky_run;  // Which a neighbour has not touched. A share of the run, like the next.
  double typical;
  double blocks;
};

// A busy machine also keeps a program off the CPU, so a run that never blocked did not wait.
Waiting waiting_of(const std::vector<Usages>& solo, Side side) {
  auto shares = each_run(solo, side, [](const os::Usage& run) {
    return run.blocks <= 1 ? 0 : std::max(0.0, 1 - run.cpu_seconds / run.wall_seconds);
  });
  std::ranges::sort(shares);
  return {shares[shares.size() / 4], stats::trimmed_mean(shares).centre,
          stats::trimmed_mean(each_run(solo, side, &os::Usage::blocks)).centre};
}

}  // namespace

Sides<double> memory_of(const std::vector<Usages>& solo) {
  return {stats::median(each_run(solo, Side::base, &os::Usage::peak_bytes)),
          stats::median(each_run(solo, Side::head, &os::Usage::peak_bytes))};
}

std::optional<std::string> time_off_the_core(const std::vector<Usages>& solo, double tolerance) {
  for (const Side side : both_sides) {
    if (std::ranges::max(each_run(solo, side, &os::Usage::was_parallel)) > 0)
      return name_of(side) + " uses more than one core";
  }
  const Sides<Waiting> waiting{waiting_of(solo, Side::base), waiting_of(solo, Side::head)};
  for (const Side side : both_sides) {
    if (waiting[side].in_a_lucky_run > plain_resolution)
      return name_of(side) + " spends time waiting";
    const double seconds = stats::median(each_run(solo, side, &os::Usage::cpu_seconds));
    if (waiting[side].blocks > 20 + 200 * seconds)
      return name_of(side) + " often blocks, as on a lock or a pipe";
  }
  const auto& [base, head] = waiting;
  if (std::abs(head.in_a_lucky_run - base.in_a_lucky_run) > tolerance ||
      std::abs(head.typical - base.typical) > 2 * tolerance ||
      std::abs(head.blocks - base.blocks) > 0.15 + 0.1 * std::min(base.blocks, head.blocks))
    return "one side waits more than the other";
  return std::nullopt;
}

std::optional<std::string> unequal_memory(const std::vector<Usages>& solo) {
  const auto [base, head] = memory_of(solo);
  if (std::abs(head - base) <= std::max(static_cast<double>(mebibyte), 0.05 * base))
    return std::nullopt;
  return "the sides' memory differs, and sharing a cache could hide or inflate the cost of that";
}

}  // namespace perfgate::schedule
