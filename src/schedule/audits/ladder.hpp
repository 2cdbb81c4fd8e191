#pragma once

#include "schedule/audits/audit.hpp"
#include "workload/workload.hpp"

namespace perfgate::schedule {

// The way in which a case of a harness is run. It starts briefly and without the other cases. Each
// of those shortcuts is audited, and the case steps down from one that fails. The last rung is the
// survey's own way.
class Ladder {
 public:
  // `own` must outlive this.
  Ladder(const workload::Case& own, const workload::Traits& traits)
      : case_(own), traits_(traits), way_(own.way) {}

  [[nodiscard]] Way way() const { return way_; }
  // For a new trial, whose pairs are audited afresh.
  void begin(double threshold);
  // A pair that was taken in `way`: a sample of the present trial, or else a survey or a check.
  void add(Way way, const Sides<workload::Run>& runs, bool is_a_sample);

  // The way of a pair that an audit wants. As in Audit. Unless it `has_time`, only a gap gets one.
  [[nodiscard]] std::optional<Way> way_to_check(bool is_ending, bool has_time) const;
  // Whether its samples are far from all plainer pairs, and that is not settled.
  [[nodiscard]] bool is_in_grave_doubt() const;
  // Whether a shortcut is refuted, as it takes another time than plainer launches.
  [[nodiscard]] bool has_another_level() const;
  // For a next trial, whose brief launches are to be longer.
  void forget_the_brief();
  // False if no shortcut is refuted.
  bool step_down_if_refuted();
  // For a figure that only this plainer way gives.
  void step_to(Way plain);
  // To the next way after one in which it has failed.
  void step_past(Way failed, const std::string& note);

  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  // One for each of the case's benchmarks.
  using AllTimes = std::vector<Times>;
  struct Check {
    Way plain;
    AuditTerms terms;
    // A sample is the median of its rounds, and their sum is a plain pair.
    bool takes_sums = false;
    std::vector<Audit> audits;  // As in AllTimes.

    void add(const AllTimes& times, bool is_plain);
    [[nodiscard]] bool is_refuted() const;
  };

  [[nodiscard]] AllTimes times_in(const Sides<workload::Run>& runs, bool sums) const;

  const workload::Case& case_;
  const workload::Traits& traits_;
  Way way_;
  std::vector<std::pair<Way, AllTimes>> plainer_;  // All pairs that went without some shortcut.
  std::vector<Check> checks_;
  std::vector<std::string> notes_;
};

}  // namespace perfgate::schedule
