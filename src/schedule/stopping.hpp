#pragma once

#include <cstddef>
#include <vector>

#include "policy/evidence/allowance.hpp"

namespace perfgate::schedule {

using policy::RuledSeries;

// How far a benchmark has got.
struct Spent {
  std::size_t pairs = 0;
  double seconds = 0;
};

// Numbers of pairs, with the warm-up.
struct Quota {
  std::size_t solo = 0;
  std::size_t compared = 0;  // Of whichever kind gives the change.

  [[nodiscard]] bool any() const { return solo > 0 || compared > 0; }
};

struct Wants {
  bool solo_runs = false;  // Some rule demands more than there are.
  // A series with the strictest action is undecided and has time left, or is a suspect in
  // overtime. The others cannot keep a
  // benchmark going.
  bool evidence = false;
  // Such a series has pairs from a sharper schedule, and solo runs to confirm them are worth
  // taking.
  bool confirmation = false;

  [[nodiscard]] bool anything() const { return solo_runs || evidence; }
};

// What a benchmark with these series still needs. `share` is each one's of the error allowance.
Wants wants_of(const std::vector<RuledSeries>& all, Spent spent, double share);

// Whether there are still too few pairs to say how noisy the benchmark is.
bool wants_a_larger_sample(const std::vector<RuledSeries>& all, Spent spent);

// How much worse the worst series that can fail the run looks so far, proven or not, as a multiple
// of its threshold. 0 if none looks worse at all.
double apparent_loss(const std::vector<RuledSeries>& all);

// Whether some series would be judged as regressed if measuring ended here.
bool shows_a_regression(const std::vector<RuledSeries>& all, double share);

// About how long it will go on. It must have run a pair.
double seconds_to_go(const std::vector<RuledSeries>& all, Spent spent, double share);

// How many launches a side the series of a corpus should have next, for the sake of these means of
// theirs. None if they need no more, or `seconds` spent on them alone is past their time limit.
Quota launches_for_means(const std::vector<RuledSeries>& means, double seconds, double share);

}  // namespace perfgate::schedule
