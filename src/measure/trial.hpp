#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/case_driver.hpp"
#include "measure/core_choice.hpp"
#include "measure/fresh_copies.hpp"
#include "measure/lockstep_audit.hpp"
#include "measure/order.hpp"
#include "measure/preparation.hpp"
#include "measure/profiler.hpp"
#include "measure/region_series.hpp"
#include "measure/runner.hpp"
#include "measure/schedule.hpp"
#include "measure/series_table.hpp"

namespace perfgate::measure {

// What the trials of a suite share.
struct TrialContext {
  const policy::Policy& policy;
  std::uint64_t seed = 0;
  std::function<void()> on_tick;
  Preparation preparation;
};

// One benchmark's launches on both sides, and the series that they yield. If base fails, head goes
// on alone; if head fails, nothing more can be run.
class Trial {
 public:
  Trial(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
        TrialContext& context, std::optional<CaseDriver> driver = {});

  // Launches each side once: in lockstep if `evidence_wanted` and the audit allows, else solo.
  void run_pair(const ScheduleTerms& terms, bool evidence_wanted);

  // Whether there are lockstep pairs that solo pairs have not yet confirmed.
  [[nodiscard]] bool awaits_confirmation() const;

  [[nodiscard]] std::size_t solo_pairs() const { return solo_pairs_; }
  [[nodiscard]] Spent spent() const { return spent_; }  // Without `setup` or counting.
  [[nodiscard]] double counting_seconds() const {
    return instructions_ ? instructions_->seconds : 0;
  }
  // A failure of the whole benchmark: head's, if both have one.
  [[nodiscard]] const std::optional<Fault>& fault() const {
    return faults_.head ? faults_.head : faults_.base;
  }
  // So far, with lockstep pairs that may yet be thrown out.
  [[nodiscard]] const std::vector<Series>& series() const { return table_.series(); }
  // For judging: with the schedule and the notes, and lockstep pairs only if they are confirmed.
  [[nodiscard]] std::vector<Series> finished_series() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] std::vector<std::string> notices() const;
  // If its format is a profile.
  [[nodiscard]] std::optional<Profiles> own_profiles() const { return regions_.mean_profiles(); }

  // Runs it under a profiler. No pair may follow.
  Recording profile();

 private:
  [[nodiscard]] bool can_run(Side side) const {
    return !faults_[side] && !faults_.head && !(driver_ && driver_->names[side].empty());
  }
  void get_ready(std::array<Side, 2> order);
  void vary_what_is_accidental(std::array<Side, 2> order, const ScheduleTerms& terms);
  void run_solo_pair(const ScheduleTerms& terms);
  void run_lockstep_pair(const ScheduleTerms& terms);
  Sides<Run> launch_both(std::array<Side, 2> order, bool watch_files);
  Sides<Run> launch_and_inspect(std::array<Side, 2> order);
  void learn_from_first_pair(const Sides<Run>& runs, const ScheduleTerms& terms);
  void record(Side side, Figures figures);
  void publish_lockstep_pairs();

  const config::Benchmark& benchmark_;
  const workspace::Workspace& workspace_;
  Preparation& preparation_;
  PairOrder solo_order_;
  PairOrder lockstep_order_;
  Sides<Runner> runners_;
  std::optional<CaseDriver> driver_;
  CoreChoice core_choice_;  // For a case of a harness, a function, or a file of a corpus.
  Sides<std::optional<Fault>> faults_;
  workspace::Period setups_;
  Sides<FreshCopies> copies_;
  std::optional<LockstepAudit> audit_;  // From the first pair on.
  bool explains_schedule_ = false;
  SeriesTable table_;
  RegionSeries regions_;
  std::optional<Series> instructions_;
  std::size_t solo_pairs_ = 0;
  Spent spent_;
  double longest_solo_pair_ = 0;
  bool was_parallel_ = false;
  std::string length_note_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
};

}  // namespace perfgate::measure
