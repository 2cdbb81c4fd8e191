// What a case asks of its next pair, and what it gets.
#pragma once

#include <algorithm>

#include "policy/evidence/allowance.hpp"
#include "workload/workload.hpp"

namespace perfgate::schedule {

using policy::RuledSeries;
using workload::Overlap;

// What a benchmark's rules say about how to run it.
struct Terms {
  explicit Terms(const std::vector<RuledSeries>& picked) : all(picked) {
    for (const auto& [series, rule] : all) {
      warm_up = std::max(warm_up, rule->drop_first);
      time_limit = std::max(time_limit, rule->time_limit);
      if (rule->action != Action::ignore) threshold = std::min(threshold, rule->threshold);
    }
  }

  [[nodiscard]] bool ask_for(policy::Schedule schedule) const {
    return std::ranges::any_of(all,
                               [&](const auto& each) { return each.rule->schedule == schedule; });
  }

  const std::vector<RuledSeries>& all;
  std::size_t warm_up = 0;  // Leading solo pairs that are dropped.
  double threshold = 1;     // The tightest, of the metrics that are not ignored.
  double time_limit = 0;    // The longest.
};

struct Request {
  // Cases can share a launch only if they agree on all of these.
  struct Kind {
    Way way;
    Overlap overlap = Overlap::none;
    bool is_briefest = false;
    bool is_a_check = false;  // Of a shortcut, and no sample.
    bool is_relinked = false;
    bool is_watched = false;  // For other threads, processes and sockets.
    bool is_hasty = false;    // As in Lockstep.

    bool operator==(const Kind&) const = default;
  } kind;
  // A shared launch goes by the most careful case.
  std::size_t lanes = 1;  // Pairs that run at once, each on a core of its own.
  bool holds_to_one_core = false;
  double usual_seconds = 0;  // Of its longest pair of launches.
};

// One case's part of a pair of launches.
struct Pair {
  workload::Order order{};
  Sides<workload::Run> runs;
  Overlap overlap = Overlap::none;
  double start = 0;
  double seconds = 0;  // Its share of the time.
  double launch_seconds = 0;
};

}  // namespace perfgate::schedule
