// All the counts, lengths and warm-ups of a harness's launches are worked out here.
#pragma once

#include "workload/harness/harness_program.hpp"

namespace perfgate::workload {

// What the survey showed of one case, on whichever side needs more. Times are in seconds.
struct Pace {
  double iteration = 0;
  double counted_iteration = 0;  // As the harness counts it, which may be by another clock.
  double least_seconds = 0;      // As in CaseRun.
  double least_round = 0;  // A shorter one would time only its first call, or miss a usual cost.
  bool has_a_fixed_count = false;  // As in CaseRun. More rounds might use up its inputs.
  double horizon = 0;
  std::size_t warm_up_rounds = 0;
};

class Pacer {
 public:
  // For a program of so many cases, which took `set_up_seconds` in all around their first calls.
  Pacer(const HarnessProgram& program, std::size_t cases, double start_up_seconds,
        double set_up_seconds);

  [[nodiscard]] Length of_the_survey() const { return surveying(horizon_, false); }
  // A case needs one if its first call or its warm-up took up the first.
  [[nodiscard]] bool needs_a_second_survey(const CaseRun& surveyed) const;
  [[nodiscard]] Length of_a_second_survey() const { return surveying(usual_, true); }
  // Adds one side's survey to `pace`, and leaves that with only its steady figure.
  void learn_from(CaseRun& surveyed, bool was_second, Pace& pace,
                  std::vector<std::string>& notes) const;

  // In a launch of so many cases.
  [[nodiscard]] Length length_of(const Pace& pace, Way way, bool is_briefest,
                                 std::size_t cases) const;
  // Up to the horizon, with one count for both sides. A set-up then adds as much to each.
  [[nodiscard]] Length of_long_turns(const Pace& pace) const {
    return lasting(pace.horizon, 1, pace);
  }
  [[nodiscard]] Length of_a_profile(const Pace& pace, bool is_long) const;
  // Equal for cases that may share a launch of the screen, which has one length without a plugin.
  [[nodiscard]] std::string kin_of(const Pace& pace) const;
  // About what the case adds to a launch.
  [[nodiscard]] double seconds_of(const Pace& pace, const Length& length) const;
  // Whether it could not be measured more briefly than to its horizon.
  [[nodiscard]] bool is_always_long(const Pace& pace) const;

 private:
  [[nodiscard]] Length surveying(double horizon, bool is_second) const;
  [[nodiscard]] std::size_t rounds_in(double seconds, const Pace& pace) const;
  [[nodiscard]] Length lasting(double seconds, std::size_t rounds, const Pace& pace) const;

  const Harness& harness_;
  std::optional<double> asked_;  // By `min_sample_time`.
  double brief_;
  double screen_;
  double usual_;
  double horizon_;
  double start_up_seconds_;
  double set_up_seconds_;  // Of a case, for each round.
};

// Leaves one value, to which a rare slow round adds in full.
void average_rounds(formats::Results& results);

}  // namespace perfgate::workload
