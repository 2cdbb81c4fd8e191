#include "schedule/pairs/inquiry.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfgate::schedule {
namespace {

using workload::Overlap;
using workload::PairSpec;
using workload::Run;

constexpr std::size_t plain_tries = 8;
constexpr std::size_t fewest_tries_again = 6;
constexpr double most_tries_again = 60;

std::string what_it_printed(const Problem& problem) {
  return problem.detail.empty() ? "" : " It printed:" + problem.detail;
}

class Inquirer {
 public:
  Inquirer(workload::Workload& workload, std::span<const PairSpec> failed, std::size_t place)
      : workload_(workload), specs_(failed.begin(), failed.end()), place_(place) {}

  // Two copies of head may clash where head and base do not. Gives a note if head's failure often
  // comes again in several lanes, and never in one.
  std::optional<std::string> try_lanes(Sides<Run>& seen) {
    // With these, a failure that strikes launches at random is seldom taken for a clash.
    constexpr std::size_t tries = 12;
    constexpr std::size_t fewest_again = 3;
    if (specs_.size() == 1 || !seen.head.fault || seen.base.fault) return std::nullopt;
    std::size_t again = 0;
    for (std::size_t i = 0; i < tries && again < fewest_again; ++i)
      again += head_fails(specs_.size(), seen) ? 1U : 0U;
    if (again < fewest_again) return std::nullopt;
    for (std::size_t i = 0; i < 2 * tries; ++i) {
      if (head_fails(1, seen)) return std::nullopt;
    }
    const Problem problem = seen.head.fault.value_or(Fault()).problem;
    return fmt::format(
        "With several pairs at once, {}. It did not in {} pairs that ran one at a time, so that is "
        "put down to running two copies of head at once; --jobs 1 avoids it.{}",
        problem.cause, 2 * tries, what_it_printed(problem));
  }

  workload::Faults try_plainly(const Sides<Run>& seen, Way way) {
    const PairSpec& failed = specs_.front();
    const PairSpec plain{.cases = failed.cases,
                         .way = way,
                         .is_briefest = failed.is_briefest,
                         .randomisation = failed.randomisation};
    workload::Faults faults;
    for (const Side side : {Side::head, Side::base}) {
      for (std::size_t i = 0; seen[side].fault && i < plain_tries; ++i) {
        faults[side] = workload_.take(plain.only_on(side))[place_][side].fault;
        if (faults[side]) return faults;
      }
    }
    return faults;
  }

  // Whether head failed in at least half of the tries. A clash over a port or a lock hits whichever
  // copy comes second, and one that seldom happens needs many tries to show on base.
  bool try_again(Sides<Run>& seen, double pairs_in_time) {
    std::size_t tries = 0;
    std::size_t again = 0;
    const auto is_open = [&] {
      return tries < fewest_tries_again ||
             (2 * again < tries &&
              static_cast<double>(tries) < std::min(pairs_in_time, most_tries_again));
    };
    for (; !seen.base.fault && is_open(); ++tries)
      again += head_fails(specs_.size(), seen) ? 1U : 0U;
    return 2 * again >= tries;
  }

 private:
  // The other side leads each time. A failure of base goes into `seen`.
  bool head_fails(std::size_t lanes, Sides<Run>& seen) {
    for (PairSpec& spec : specs_) std::swap(spec.order[0], spec.order[1]);
    Sides<Run> next = failures_in(workload_.take(std::span(specs_).first(lanes)), place_);
    if (next.base.fault) seen.base = std::move(next.base);
    return next.head.fault.has_value();
  }

  workload::Workload& workload_;
  std::vector<PairSpec> specs_;
  std::size_t place_;
};

}  // namespace

std::optional<Way> plainer_than(Way way, const workload::Traits& traits) {
  if (!way.is_whole && traits.company > 1) return Way{true, way.is_long};
  return way.is_long ? std::nullopt : std::optional(Way{way.is_whole, true});
}

Sides<Run> failures_in(const std::vector<workload::Runs>& round, std::size_t place) {
  Sides<Run> failures;
  for (const workload::Runs& pair : round) {
    for (const Side side : both_sides) {
      const Run& run = pair[place][side];
      if (run.fault && (!failures[side].fault || run.crashed))
        failures[side] = {
            .fault = run.fault, .crashed = run.crashed, .is_fault_shared = run.is_fault_shared};
    }
  }
  return failures;
}

Inquiry look_into(workload::Workload& workload, std::span<const PairSpec> failed, std::size_t place,
                  const Sides<Run>& runs, double pairs_in_time, std::optional<Way> plainer) {
  const Overlap overlap = failed.front().overlap;
  const Problem problem = runs.head.fault.value_or(runs.base.fault.value_or(Fault())).problem;
  const bool is_heads_alone =
      runs.head.fault && (!runs.base.fault || (runs.head.crashed && !runs.base.crashed));
  Inquiry of_the_way{
      .excuse = fmt::format("It was run in a plainer way after this: {}.", problem.cause),
      .blames_the_way = true};
  // The plainer pairs that follow will show whether it fails there too.
  if (overlap == Overlap::none && !is_heads_alone) return of_the_way;

  Inquirer inquirer(workload, failed, place);
  Sides<Run> seen = runs;
  if (auto excuse = inquirer.try_lanes(seen)) return {.excuse = std::move(*excuse)};
  const PairSpec& spec = failed.front();
  const bool is_of_the_way = overlap == Overlap::none;
  if (auto faults =
          inquirer.try_plainly(seen, is_of_the_way ? plainer.value_or(spec.way) : spec.way);
      faults.base || faults.head) {
    if (is_of_the_way || !plainer)
      return {.faults = std::move(faults), .blames_the_way = is_of_the_way};
    const PairSpec solo{.cases = spec.cases,
                        .way = spec.way,
                        .is_briefest = spec.is_briefest,
                        .sides = spec.sides,
                        .randomisation = spec.randomisation};
    return look_into(workload, {&solo, 1}, place, runs, pairs_in_time, plainer);
  }
  const bool comes_again = inquirer.try_again(seen, pairs_in_time);

  const std::string manner = overlap == Overlap::one_core ? "in lockstep"
                             : overlap == Overlap::slices ? "while taking turns"
                                                          : "in a shortened launch";
  const std::string plainly = overlap == Overlap::none ? "plainer ones" : "more runs alone";
  if (runs.head.fault &&
      (runs.head.crashed ? !seen.base.crashed : !seen.base.fault && !comes_again)) {
    const std::string fix = overlap == Overlap::none
                                ? ""
                                : "; if head must never share a core or run beside base, set "
                                  "schedule = \"interleaved\", and if "
                                  "two copies of head must not run at once, give --jobs 1";
    return {{.head = Fault{runs.head.fault->kind,
                           Side::head,
                           {fmt::format("{} {}, and in none of {} {}", problem.cause, manner,
                                        plain_tries, plainly),
                            "base did not fail like that, so look for a failure that strikes only "
                            "some runs, such as a race" +
                                fix,
                            problem.detail}}}};
  }
  if (overlap == Overlap::none) return of_the_way;
  return {.excuse = fmt::format("It failed {}: {}. It did not in {} {}, so that is put down to "
                                "{}running two copies at once.{}",
                                manner, problem.cause, plain_tries, plainly,
                                runs.head.fault ? "" : "a rare failure of base, or to ",
                                what_it_printed(problem))};
}

}  // namespace perfgate::schedule
