// The one place where a failure under any shortcut is looked into.
#pragma once

#include "workload/workload.hpp"

namespace perfgate::schedule {

struct Inquiry {
  workload::Faults faults;
  std::string excuse;  // With no fault: a note on the failure, which is put down to the shortcut.
  bool blames_the_way = false;  // And not the overlap.
};

// The next way down from one that has a shortcut left.
std::optional<Way> plainer_than(Way way, const workload::Traits& traits);

// `failed` gave `runs` for its case at `place`. This runs the failed side without the shortcut, and
// then both with it again, for as many pairs as there is time for. A failure of head's is excused
// only if base has it too, or if it is no crash and the shortcut brings it about most times.
Inquiry look_into(workload::Workload& workload, std::span<const workload::PairSpec> failed,
                  std::size_t place, const Sides<workload::Run>& runs, double pairs_in_time,
                  std::optional<Way> plainer);

// Of the pairs of one round: each side's failure, and a crash if there was one.
Sides<workload::Run> failures_in(const std::vector<workload::Runs>& round, std::size_t place);

}  // namespace perfgate::schedule
