#pragma once

#include <deque>
#include <set>

#include "schedule/audits/ladder.hpp"
#include "schedule/layout_trial.hpp"
#include "workload/kind.hpp"

namespace perfgate::schedule {

// An interval needs this many counted pairs.
inline constexpr std::size_t fewest_to_judge = 3;

// A benchmark in a suite, with its rules. A case of a harness is first screened, in launches that
// it shares with the others. Those can only pass it: a suspect is confirmed in a fresh trial.
class Member {
 public:
  // All but `item` must outlive this, and so must the item's workload.
  Member(const workload::Item& item, const policy::Policy& policy, const Options& options,
         os::Host& host);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;

  Quota least;  // For the sake of its corpus.
  bool finished = false;

  [[nodiscard]] const Measured& heading() const { return heading_; }
  // Null for a benchmark that runs nothing.
  [[nodiscard]] const Trial* trial() const { return trial_.get(); }
  // Whether it has a trial in which no side has failed.
  [[nodiscard]] bool is_sound() const { return trial_ && !trial_->fault(); }
  // These two need a trial.
  [[nodiscard]] workload::Workload& workload() const { return bench_->workload; }
  [[nodiscard]] const workload::Case& as_a_case() const { return workload().case_at(bench_->id); }

  // In its present trial, and over layouts.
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

  [[nodiscard]] bool has_begun() const { return has_begun_; }
  // Takes its survey as its first pair, and finds out whether it is unaffected.
  void begin(const os::Timer& clock, double share);
  // Settles what it wants next, and whether it is finished.
  void plan(double share);
  // Whether its next pair is over layouts, and so for the layout trial to take.
  [[nodiscard]] bool is_next_relinked() const { return !plan_.as_built.anything(); }
  void run_over_layouts(const os::Timer& clock) {
    layout_trial_->run_pair(plan_.relinked.evidence, clock);
  }
  // For any other pair. With `solo_only` it is none in lockstep.
  [[nodiscard]] Entrant entrant(bool solo_only) const;
  [[nodiscard]] Chance& chance() { return trial_->chance; }
  [[nodiscard]] bool can_share_with(const Member& other) const;
  [[nodiscard]] Way way() const { return ladder_->way(); }
  // `had_all` says that every case of its program was in that launch.
  void add(const Request::Kind& kind, Part part, bool had_all, double share);

  // As it stands. If it is not finished, the budget is to blame, or else an interrupt.
  [[nodiscard]] Measured measured(bool was_interrupted = false) const;

 private:
  struct Plan {
    Wants as_built;
    std::optional<Way> check;  // Comes before any other pair.
    Wants relinked;
  };

  [[nodiscard]] Plan plan_for(double share) const;
  void begin_trial();
  void leave_the_screen();
  void offer_layouts();
  void add_rule_for(const Subject& subject);
  // A benchmark with a format finds new series as it runs.
  void update_rules();
  [[nodiscard]] bool is_over_layouts() const;
  [[nodiscard]] bool has_a_limit(const std::vector<Series>& all) const;
  void spare_if_unaffected();
  [[nodiscard]] Wants wants_as_built(double share) const;
  [[nodiscard]] bool needs_confirming(double share) const;
  void consider_layouts(double share);
  void raise_layout_questions(const std::vector<Series>& all, double share, bool has_ended);

  const Measured& heading_;
  const policy::Policy& policy_;
  const Options& options_;
  std::unique_ptr<Bench> bench_;  // Null if it runs nothing, like the next two.
  std::unique_ptr<Ladder> ladder_;
  std::unique_ptr<Trial> trial_;
  std::unique_ptr<LayoutTrial> layout_trial_;
  std::optional<std::vector<Series>> unaffected_;
  Plan plan_;
  bool has_begun_ = false;
  bool is_screened_ = false;
  bool is_briefest_ = false;  // As in PairSpec.
  std::set<std::string> grown_in_the_survey_;
  std::uint64_t trials_ = 0;
  double long_check_seconds_ = 0;
  double other_seconds_ = 0;        // Of earlier trials, brief checks and pairs that failed.
  std::deque<policy::Rule> rules_;  // One for each of the trial's series.
  std::vector<RuledSeries> picked_;
  double threshold_of_means_ = 1;  // The tightest, of those that it is a part of.
  std::size_t tests_ = 0;
};

}  // namespace perfgate::schedule
