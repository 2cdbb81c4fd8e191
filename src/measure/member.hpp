#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/selection.hpp"
#include "measure/stopping.hpp"
#include "measure/trial.hpp"

namespace perfgate::measure {

// What one [[benchmark]] gave, or one case of a harness.
struct Measured {
  const config::Benchmark* benchmark = nullptr;
  std::vector<Series> series;  // Also those that the selection leaves out.
  std::optional<Fault> fault;  // A failure of the whole benchmark.
  std::vector<std::string> warnings;
  std::vector<std::string> notices;
  std::optional<Profiles> profiles;  // If its format is a profile.
  std::function<Recording()>
      record;  // Profiles it, while the suite lives. Empty if it runs nothing.
  std::optional<BatchJob> job;
};

// A benchmark in a suite, with its rules.
struct Member {
  Measured measured;           // Filled at once for a benchmark that runs nothing.
  std::optional<Trial> trial;  // For any other.
  std::size_t position = 0;
  std::deque<policy::Rule> rules;  // One for each of the trial's series.
  std::vector<RuledSeries> picked;
  ScheduleTerms terms;
  std::size_t least_pairs = 0;  // For the sake of its corpus.
  bool sampling = false;
  bool finished = false;

  // A benchmark with a format finds new series as it runs.
  void update_rules(const policy::Policy& policy, const Selection& selection);
  // How many it adds to the suite's family.
  [[nodiscard]] std::size_t metrics() const;
  [[nodiscard]] Wants wants(std::size_t family) const;
  // As it stands, finished or not.
  [[nodiscard]] Measured outcome();
};

}  // namespace perfgate::measure
