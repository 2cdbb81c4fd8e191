// A round is one pair of launches for some cases of a program, or in lockstep, one on each of
// several cores.
#pragma once

#include "schedule/pairs/inquiry.hpp"
#include "schedule/pairs/order.hpp"
#include "schedule/pairs/request.hpp"

namespace perfgate::schedule {

// All that a trial leaves to chance.
struct Chance {
  Chance(std::uint64_t seed, std::string_view name) : solo(seed, name), other(~seed, name) {}

  workload::Randomisation randomisation();

  PairOrder solo;  // Of the pairs that count as solo pairs.
  PairOrder other;
};

struct Entrant {
  workload::CaseId id;
  Request request;  // All are of one kind.
  Sides<bool> sides;
  Terms terms;
};

// What one entrant got.
struct Part {
  std::vector<Pair> pairs;  // None if it failed under a shortcut.
  std::optional<Inquiry> inquiry;
  bool is_fault_shared = false;  // As in Run.
  double seconds = 0;
};

// `clock` gives the times of the pairs.
std::vector<Part> run_round(workload::Workload& workload, const std::vector<Entrant>& entrants,
                            Chance& chance, const os::Host& host, const os::Timer& clock);

}  // namespace perfgate::schedule
