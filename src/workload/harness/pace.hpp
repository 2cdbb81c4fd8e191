// All the counts, lengths and warm-ups of a harness's launches are worked out here.
#pragma once

#include "workload/harness/harness_program.hpp"

namespace perfgate::workload {

// What the survey showed of one case, on whichever side needs more. Times are in seconds.
struct Pace {
  double iteration = 0;
  double counted_iteration = 0;    // As the harness counts it, which may be by another clock.
  double least_seconds = 0;        // As in CaseRun.
  double past_the_first_call = 0;  // A shorter launch would time only that call.
  double horizon = 0;
  std::size_t warm_up_rounds = 0;
  std::size_t rounds = 1;
};

class Pacer {
 public:
  // For a program of so many cases.
  Pacer(const HarnessProgram& program, std::size_t cases, double start_up_seconds);

  [[nodiscard]] Length of_the_survey() const { return surveying(horizon_, false); }
  // A case needs one if its first call or its warm-up took up the first.
  [[nodiscard]] bool needs_a_second_survey(const CaseRun& surveyed) const;
  [[nodiscard]] Length of_a_second_survey() const { return surveying(usual_, true); }
  // Adds one side's survey to `pace`, and leaves that with only its steady figure.
  void learn_from(CaseRun& surveyed, bool was_second, Pace& pace,
                  std::vector<std::string>& notes) const;

  // In a launch of so many cases.
  [[nodiscard]] Length length_of(const Pace& pace, bool is_long, std::size_t cases) const;
  [[nodiscard]] Length of_a_profile(const Pace& pace, bool is_long) const;
  // About what the case adds to a launch.
  [[nodiscard]] double seconds_of(const Pace& pace, const Length& length) const;
  // Whether it could not be measured more briefly than to its horizon.
  [[nodiscard]] bool is_always_long(const Pace& pace) const;

 private:
  [[nodiscard]] Length surveying(double horizon, bool is_second) const;
  [[nodiscard]] Length lasting(double seconds, const Pace& pace) const;

  const Harness& harness_;
  std::optional<double> asked_;  // By `min_sample_time`.
  double brief_;
  double usual_;
  double horizon_;
  double start_up_seconds_;
};

// A process's rounds are one sample, to which a rare slow round adds in full.
void average_rounds(formats::Results& results, const Harness& harness);

}  // namespace perfgate::workload
