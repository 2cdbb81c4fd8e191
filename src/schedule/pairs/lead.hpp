#pragma once

#include <vector>

#include "model/measurements.hpp"

namespace perfgate::schedule {

// In slices, the side that leads may train the branch predictor for the other. As the sides lead by
// turns, that adds nothing to the change but noise, which this takes out of a trial's times.
class LeadEffects {
 public:
  // Gives the times back as they were measured.
  void restore(std::vector<Series>& all);
  // After that: one more pair in slices, with its place among the values of each series.
  void add(std::size_t place, Side leader) { pairs_.emplace_back(place, leader); }
  // Takes out each effect that is beyond doubt.
  void remove(std::vector<Series>& all);

 private:
  [[nodiscard]] double effect_in(const Series& series) const;
  void shift(Series& series, double effect) const;

  std::vector<std::pair<std::size_t, Side>> pairs_;
  std::vector<double> effects_;  // For each series: what base's lead adds to log(head / base).
};

}  // namespace perfgate::schedule
