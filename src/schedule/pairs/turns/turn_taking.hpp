#pragma once

#include "schedule/pairs/schedule.hpp"
#include "schedule/pairs/turns/spot_check.hpp"

namespace perfgate::schedule {

// Runs the two launches of a solo pair at once, if the workload can have them measure in short
// turns. Each still measures alone and by its own clock, and both meet the same machine. This
// decides whether such pairs may be believed.
class TurnTaking {
 public:
  explicit TurnTaking(Bench& bench) : bench_(bench) {}

  // Its sides ran one after the other.
  void learn_from_the_first(const Sides<workload::Run>& runs);

  // Every pair that is kept, the first too.
  void observe(const Sides<workload::Run>& runs);

  // Empty if the sides have to run one after the other.
  std::optional<Sides<workload::Run>> run_pair(workload::Order order, const Terms& terms);

  // With no reason if turns were never in question.
  [[nodiscard]] Standing standing() const;

 private:
  [[nodiscard]] std::optional<std::string> flaw_in(const Sides<workload::Run>& runs) const;

  Bench& bench_;
  Sides<std::vector<Reading>> first_;
  // A wait may end during the other side's turn, and a cache is shared. Pairs without turns are so
  // noisy that it takes five.
  SpotCheck without_turns_{5};
  double first_seconds_ = 0;
  std::size_t good_pairs_ = 0;
  std::size_t flawed_pairs_ = 0;
  std::optional<std::string> note_;  // On a failure that was excused.
};

}  // namespace perfgate::schedule
