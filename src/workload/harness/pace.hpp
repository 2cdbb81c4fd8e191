#pragma once

#include "workload/harness/listed_program.hpp"

namespace perfgate::workload {

// Settles the Length of one case's launches, from a trial launch of each side.
class Pace {
 public:
  // Launches one side at some length.
  using Try = std::function<Run(Side, const Length&)>;

  // Each sample is to measure for about `seconds`.
  Pace(const Harness& harness, bool can_fix_iterations, double seconds)
      : harness_(harness), can_fix_iterations_(can_fix_iterations), seconds_(seconds) {}

  [[nodiscard]] bool needs_a_trial() const {
    return can_fix_iterations_ || harness_.needs_its_warm_up_found;
  }
  [[nodiscard]] Length trial_length() const;

  // A side with no result is passed over. The trials are left with only their steady values.
  Length length_after(Sides<Run>& trials, const Try& try_again,
                      std::vector<std::string>& notes) const;

  // For a harness whose warm-up was found at another pace.
  [[nodiscard]] Length length_with_the_warm_up_of(const Length& known) const;

 private:
  [[nodiscard]] std::optional<double> iterations_in(const Run& trial) const;
  [[nodiscard]] Length in_rounds(std::size_t rounds, std::size_t warm_up_rounds) const;
  [[nodiscard]] double warm_up_round_seconds() const { return seconds_ / 2; }

  const Harness& harness_;
  bool can_fix_iterations_;
  double seconds_;
};

// If the config does not say. `cases` share each launch.
double usual_sample_seconds(const HarnessProgram& program, std::size_t cases, bool takes_turns);

// A process's rounds are one sample, to which a rare slow round adds in full.
void average_rounds(formats::Results& results, const Length& length);

// The sample that one of a launch's processes gave, after that.
Run run_of_one_process(Run launch, std::size_t process, std::size_t processes);

}  // namespace perfgate::workload
