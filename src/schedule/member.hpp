#pragma once

#include <deque>

#include "schedule/options.hpp"
#include "schedule/trial.hpp"
#include "workload/kind.hpp"

namespace perfgate::schedule {

// An interval needs this many counted pairs.
inline constexpr std::size_t fewest_to_judge = 3;

// A benchmark in a suite, with its rules.
class Member {
 public:
  // All but `item` must outlive this, and so must the item's workload.
  Member(const workload::Item& item, const policy::Policy& policy, const Options& options,
         os::Host& host, const os::Timer& clock);

  std::size_t least_pairs = 0;  // For the sake of its corpus.
  bool finished = false;

  [[nodiscard]] const Measured& heading() const { return heading_; }
  // Null for a benchmark that runs nothing.
  [[nodiscard]] const Trial* trial() const { return trial_.get(); }
  // Whether it has a trial in which no side has failed.
  [[nodiscard]] bool is_sound() const { return trial_ && !trial_->workload().fault(); }

  // How many tests it adds to the suite; a guess until it has run.
  [[nodiscard]] std::size_t tests() const { return tests_; }

  [[nodiscard]] Terms terms() const { return Terms(picked_); }

  // How many more solo pairs it takes to have `counted` past its warm-up.
  [[nodiscard]] std::size_t pairs_short_of(std::size_t counted) const;
  // Whether it has ended with too few to be judged, and by no fault of head's.
  [[nodiscard]] bool is_starved() const;

  // `share` is that of each test in the suite.
  [[nodiscard]] Wants wants(double share) const;
  [[nodiscard]] double seconds_to_go(double share) const;

  void run_pair(bool evidence_wanted);

  // As it stands, finished or not.
  [[nodiscard]] Measured measured() const;

 private:
  // A benchmark with a format finds new series as it runs.
  void update_rules();

  const Measured& heading_;
  const policy::Policy& policy_;
  const Options& options_;
  std::unique_ptr<Trial> trial_;
  std::deque<policy::Rule> rules_;  // One for each of the trial's series.
  std::vector<RuledSeries> picked_;
  std::size_t tests_ = 0;
};

}  // namespace perfgate::schedule
