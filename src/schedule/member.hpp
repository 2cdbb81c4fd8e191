#pragma once

#include <deque>

#include "schedule/layout_trial.hpp"
#include "schedule/pairs/turns/spot_check.hpp"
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

  Quota least;  // For the sake of its corpus.
  bool finished = false;

  [[nodiscard]] const Measured& heading() const { return heading_; }
  // Null for a benchmark that runs nothing.
  [[nodiscard]] const Trial* trial() const { return trial_.get(); }
  // Whether it has a trial in which no side has failed.
  [[nodiscard]] bool is_sound() const { return trial_ && !trial_->workload().fault(); }

  // In both of its trials. It must have the first.
  [[nodiscard]] Spent spent() const;

  // Whether it is spared, as all that it uses is the same on both sides.
  [[nodiscard]] bool is_unaffected() const { return unaffected_.has_value(); }
  void measure_after_all() { unaffected_.reset(); }

  // Null before its first pair, and if that did not show which programs it runs.
  [[nodiscard]] LayoutTrial* layout_trial() const { return layout_trial_.get(); }

  // How many tests it adds to the suite; a guess until it has run.
  [[nodiscard]] std::size_t tests() const { return is_unaffected() ? 0 : tests_; }

  [[nodiscard]] Terms terms() const;

  [[nodiscard]] bool lacks(const Quota& quota) const;

  // How many more solo pairs it takes to have `counted` past its warm-up.
  [[nodiscard]] std::size_t pairs_short_of(std::size_t counted) const;
  // Whether it has ended with too few to be judged, and by no fault of head's.
  [[nodiscard]] bool is_starved() const;

  // `share` is that of each test in the suite.
  [[nodiscard]] Wants wants(double share) const;
  [[nodiscard]] double seconds_to_go(double share) const;
  // As schedule::apparent_loss, in whichever trial has the last word so far.
  [[nodiscard]] double apparent_loss() const;

  // Whether another's launch has left it a pair that it wants.
  [[nodiscard]] bool has_a_pair_waiting(double share) const;
  void set_finished(bool is_finished);

  // As built, for as long as it wants that, and then over layouts.
  void run_pair(bool evidence_wanted, double share);

  // As it stands. If it is not finished, the budget is to blame, or else an interrupt.
  [[nodiscard]] Measured measured(bool was_interrupted = false) const;

 private:
  void begin_trial();
  void add_rule_for(const Subject& subject);
  // A benchmark with a format finds new series as it runs.
  void update_rules();
  [[nodiscard]] bool is_over_layouts() const;
  [[nodiscard]] bool may_spare() const;
  [[nodiscard]] bool has_a_limit(const std::vector<Series>& all) const;
  // Each says whether it is unaffected.
  bool spare_before_any_launch();
  bool spare_after_the_first_pair();
  // That, but if all its pairs may be shared, some are launches of its own.
  void run_pair_in_any_company(bool evidence_wanted);
  void run_pair_as_built(bool evidence_wanted);
  [[nodiscard]] Wants wants_as_built(double share) const;
  [[nodiscard]] bool needs_own_launches(double share) const;
  void consider_layouts(double share);
  void raise_layout_questions(const std::vector<Series>& all, double share, bool has_ended);

  const Measured& heading_;
  const policy::Policy& policy_;
  const Options& options_;
  os::Host& host_;
  const os::Timer& clock_;
  workload::Workload* workload_;
  std::unique_ptr<Trial> trial_;
  std::unique_ptr<LayoutTrial> layout_trial_;
  std::optional<std::vector<Series>> unaffected_;
  SpotCheck alone_{3};  // Against its shared pairs.
  bool has_begun_ = false;
  std::deque<policy::Rule> rules_;  // One for each of the trial's series.
  std::vector<RuledSeries> picked_;
  double threshold_of_means_ = 1;  // The tightest, of those that it is a part of.
  std::size_t tests_ = 0;
};

}  // namespace perfgate::schedule
