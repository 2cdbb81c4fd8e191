#include "schedule/pairs/clash.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfgate::schedule {
namespace {

constexpr std::size_t tries_alone = 8;
constexpr std::size_t fewest_tries_together = 6;
constexpr double most_tries_together = 60;

std::string what_it_printed(const Problem& problem) {
  return problem.detail.empty() ? "" : " It printed:" + problem.detail;
}

}  // namespace

std::optional<std::string> note_on_clashing_lanes(const Mishap& heads,
                                                  const std::function<bool()>& fails_in_lanes,
                                                  const std::function<bool()>& fails_in_one_lane) {
  // With these, a failure that strikes launches at random is seldom taken for a clash.
  constexpr std::size_t tries = 12;
  constexpr std::size_t fewest_again = 3;
  std::size_t again = 0;
  for (std::size_t i = 0; i < tries && again < fewest_again; ++i)
    again += fails_in_lanes() ? 1U : 0U;
  if (again < fewest_again) return std::nullopt;
  for (std::size_t i = 0; i < 2 * tries; ++i) {
    if (fails_in_one_lane()) return std::nullopt;
  }
  return fmt::format(
      "With several pairs at once, {}. It did not in {} pairs that ran one at a time, so that is "
      "put down to running two copies of head at once; --jobs 1 avoids it.{}",
      heads.fault.problem.cause, 2 * tries, what_it_printed(heads.fault.problem));
}

std::optional<std::string> look_into(const Sides<std::optional<Mishap>>& first,
                                     workload::Order order, workload::Workload& workload,
                                     const RunTogether& together, double pairs_in_time) {
  for (const Side side : {Side::head, Side::base}) {
    for (std::size_t i = 0; first[side] && i < tries_alone; ++i) {
      if (const auto fault = workload.run(side).fault) {
        workload.fail(side, *fault);
        return std::nullopt;
      }
    }
  }

  // A clash over a port or a lock hits whichever copy comes second, so it hits base too.
  Sides<std::optional<Mishap>> seen = first;
  std::size_t tries = 0;
  std::size_t again = 0;
  // A clash that seldom happens needs many tries to show on base.
  const auto is_open = [&] {
    return tries < fewest_tries_together ||
           (2 * again < tries &&
            static_cast<double>(tries) < std::min(pairs_in_time, most_tries_together));
  };
  for (; !seen.base && is_open(); ++tries) {
    std::swap(order[0], order[1]);
    const auto next = together.run(order);
    seen.base = next.base;
    again += next.head ? 1U : 0U;
  }
  const Mishap mishap = first.head.value_or(seen.base.value_or(Mishap()));
  const Problem& problem = mishap.fault.problem;
  const bool is_heads_own =
      mishap.crashed ? !seen.base || !seen.base->crashed : !seen.base && 2 * again < tries;
  if (first.head && is_heads_own) {
    workload.fail(
        Side::head,
        {mishap.fault.kind,
         Side::head,
         {fmt::format("{} {}, and in none of {} more runs alone", problem.cause, together.manner,
                      tries_alone),
          "base did not fail like that, so look for a failure that strikes only some runs, such as "
          "a race; if head must never share a core or run beside base, set schedule = "
          "\"interleaved\", and if two copies of head must not run at once, give --jobs 1",
          problem.detail}});
    return std::nullopt;
  }
  return fmt::format(
      "It failed {}: {}. It did not in {} more runs alone, so that is put down to {}running two "
      "copies at once.{}",
      together.manner, problem.cause, tries_alone,
      first.head ? "" : "a rare failure of base, or to ", what_it_printed(problem));
}

}  // namespace perfgate::schedule
