#pragma once

#include <set>

#include "schedule/pairs/schedule.hpp"
#include "schedule/stopping.hpp"
#include "workload/readings/region_series.hpp"
#include "workload/readings/series_table.hpp"

namespace perfgate::schedule {

// One benchmark's pairs of launches, and the series that they yield.
class Trial {
 public:
  // `clock` gives the times of its samples. The last two are as in Options.
  Trial(workload::Workload& workload, os::Host& host, const os::Timer& clock,
        const policy::Policy& policy, std::uint64_t seed, std::optional<std::size_t> jobs);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  // Launches each side once, or once on each of several cores, by the first schedule that wants to.
  void run_pair(const Terms& terms, bool evidence_wanted);

  // Takes the series that have launches of their own, unless it has done so.
  void count_once();

  // The series that these figures would give, and those that are counted, with no values.
  [[nodiscard]] std::vector<Series> series_named_in(workload::Figures figures) const;

  // Made if it is new, which moves the others.
  Series& series_for(const Subject& subject) {
    return table_.at(subject.identity(), subject.metric);
  }

  // For work on its behalf between pairs.
  void add_seconds(double seconds) { seconds_ += seconds; }

  // For good: no sharper schedule makes a pair, or is believed.
  void keep_to_solo_pairs() { sharpest_ = schedules_.size() - 1; }

  // Whether a schedule has pairs that solo pairs have not yet confirmed.
  [[nodiscard]] bool awaits_confirmation() const;

  [[nodiscard]] const workload::Workload& workload() const { return bench_.workload; }
  [[nodiscard]] std::size_t solo_pairs() const { return solo_pairs_; }
  // Those of a sharper schedule that `series` has.
  [[nodiscard]] std::size_t sharp_pairs() const;
  [[nodiscard]] Spent spent() const {
    return {samples_.size(), seconds_};
  }  // Without `setup` or counting.
  [[nodiscard]] double counting_seconds() const { return counting_seconds_; }

  // So far, with pairs that may yet be thrown out.
  [[nodiscard]] const std::vector<Series>& series() const { return table_.series(); }

  // For judging: with the schedule and the notes, and only the pairs that are trusted.
  [[nodiscard]] Measured measured() const;

 private:
  void take_solo_pair(Pair& pair, const Terms& terms);
  void record(Side side, workload::Figures& figures);
  void add_readings(Side side, workload::Figures& figures, workload::SeriesTable& table) const;
  void mark_overtime(const Terms& terms);
  // Gives each series the pairs of the first schedule with at least this trust, and returns its
  // place.
  std::size_t show_pairs(std::vector<Series>& all, Trust least) const;
  // Fills in the series' schedule, and returns the notes on it.
  std::vector<std::string> settle_schedule(Measured& measured) const;

  Bench bench_;
  const os::Timer& clock_;
  std::vector<std::unique_ptr<Schedule>> schedules_;  // As in their table.
  std::set<std::size_t> tried_;                       // Places in it.
  std::size_t sharpest_ = 0;                          // The first place that may be used.
  workload::SeriesTable table_;
  workload::RegionSeries regions_;
  std::optional<std::vector<Series>> counted_;
  std::vector<Sample> samples_;
  Conduct conduct_;
  std::size_t solo_pairs_ = 0;
  double seconds_ = 0;
  double counting_seconds_ = 0;
};

// What a trial that has run still needs for these series of its own. `share` is as for wants_of.
// With `samples_noise` it goes on for a while, whether or not the verdict is known.
Wants wants_of_trial(const Trial& trial, const std::vector<RuledSeries>& series, double share,
                     bool samples_noise);

}  // namespace perfgate::schedule
