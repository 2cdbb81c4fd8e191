#pragma once

#include "schedule/options.hpp"
#include "schedule/pairs/lead.hpp"
#include "schedule/pairs/overlap_choice.hpp"
#include "schedule/pairs/round.hpp"
#include "schedule/stopping.hpp"
#include "workload/readings/region_series.hpp"
#include "workload/readings/series_table.hpp"

namespace perfgate::schedule {

// What the trials of one case share. All of it must outlive them.
struct Bench {
  workload::Workload& workload;
  workload::CaseId id;
  const policy::Policy& policy;
  const Options& options;
  os::Host& host;
};

// The pairs that one case took in one way, and the series that they yield.
class Trial {
 public:
  // `own` is the case, or a copy that keeps this trial's faults to itself. It must outlive this.
  // Each of a case's trials has another `number`.
  Trial(const Bench& bench, workload::Case& own, Way way, std::uint64_t number,
        std::optional<std::size_t> jobs);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  Chance chance;

  // Before its first pair: it is to give the series that an earlier trial gave.
  void follow(const Trial& earlier);
  // As in OverlapChoice.
  [[nodiscard]] Entrant entrant(const Terms& terms, bool evidence_wanted) const;
  // As its first pair.
  void add_survey(Pair pair, const Terms& terms);
  void add(Part part, const Terms& terms);
  // Takes the series that have launches of their own, unless it has done so.
  void count_once();
  // Its series and those that are counted, with no values.
  [[nodiscard]] std::vector<Series> series_without_values() const;
  // Made if it is new, which moves the others.
  Series& series_for(const Subject& subject) {
    return table_.at(subject.identity(), subject.metric);
  }
  // For work on its behalf between pairs.
  void add_seconds(double seconds) { seconds_ += seconds; }
  void forgo_lockstep() { overlap_.forgo_lockstep(); }

  [[nodiscard]] const OverlapChoice& overlap() const { return overlap_; }
  [[nodiscard]] const std::optional<Fault>& fault() const { return case_.fault(); }
  // Those in slices count too.
  [[nodiscard]] std::size_t solo_pairs() const { return solo_pairs_; }
  // Those in lockstep that `series` has.
  [[nodiscard]] std::size_t sharp_pairs() const;
  // Whether it has pairs in lockstep that solo pairs have not yet confirmed.
  [[nodiscard]] bool awaits_confirmation() const;
  // Without `setup` or counting.
  [[nodiscard]] Spent spent() const { return {samples_.size(), seconds_}; }
  [[nodiscard]] double counting_seconds() const { return counting_seconds_; }
  // So far, with pairs that may yet be thrown out.
  [[nodiscard]] const std::vector<Series>& series() const { return table_.series(); }

  // For judging: with the schedule and the notes, and only the pairs that are trusted.
  [[nodiscard]] Measured measured() const;

 private:
  void add_solo(Pair& pair, const Terms& terms, bool is_like_the_others);
  void record(Side side, workload::Figures& figures);
  void drop_the_sliced();
  void mark_overtime(const Terms& terms);
  // Pairs in lockstep that are not believed are shown as unconfirmed.
  void show_lockstep(std::vector<Series>& all, bool is_believed) const;
  // Fills in the series' schedule, and returns the notes on it.
  std::vector<std::string> settle_schedule(Measured& measured) const;

  const Bench& bench_;
  workload::Case& case_;
  OverlapChoice overlap_;
  workload::SeriesTable table_;
  workload::RegionSeries regions_;
  std::optional<std::vector<Series>> counted_;
  std::vector<Sample> samples_;
  std::vector<std::size_t> sliced_;  // Places among the solo pairs.
  LeadEffects lead_effects_;
  std::vector<std::string> excuses_;
  Conduct conduct_;
  std::size_t solo_pairs_ = 0;
  std::size_t schedules_tried_ = 1;
  std::optional<double> least_pair_seconds_;
  double seconds_ = 0;
  double counting_seconds_ = 0;
};

// What a trial that has run still needs for these series of its own. `share` is as for wants_of.
// With `samples_noise` it goes on for a while, whether or not the verdict is known.
Wants wants_of_trial(const Trial& trial, const std::vector<RuledSeries>& series, double share,
                     bool samples_noise);

}  // namespace perfgate::schedule
