#pragma once

#include <functional>

#include "workload/workload.hpp"

namespace perfgate::schedule {

// How one launch of two that ran at once failed.
struct Mishap {
  Fault fault;
  bool crashed = false;
};

// One way to run both sides at once.
struct RunTogether {
  std::string manner;  // Completes "it failed ...".
  std::function<Sides<std::optional<Mishap>>(workload::Order)> run;
};

// Finds out why a side failed beside the other: it runs that side alone, and then both together
// again, for as many pairs as there is time for. Only a clash between two copies is excused, and
// the workload gets any other fault of head's. Returns a note on a failure that is no fault.
std::optional<std::string> look_into(const Sides<std::optional<Mishap>>& first,
                                     workload::Order order, workload::Workload& workload,
                                     const RunTogether& together, double pairs_in_time);

// Two copies of head may clash where head and base do not. Returns a note if head's failure often
// comes again in several lanes, and never in one.
std::optional<std::string> note_on_clashing_lanes(const Mishap& heads,
                                                  const std::function<bool()>& fails_in_lanes,
                                                  const std::function<bool()>& fails_in_one_lane);

}  // namespace perfgate::schedule
