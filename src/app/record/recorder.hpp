#pragma once

#include "app/record/record.hpp"
#include "app/setup/setup.hpp"
#include "history/store.hpp"

namespace perfgate::app {

// Measures commits and stores them. All that it is given must outlive it.
class Recorder {
 public:
  // Every commit gets the overlay's files from `overlay`.
  Recorder(const git::Repository& repository, const RecordRequest& request, history::Store& store,
           const git::Snapshot& overlay, Session& session);

  [[nodiscard]] bool has_stored(const Source& source) const;
  // Whether the trend may be of one of today's benchmarks, as it would be measured from here.
  [[nodiscard]] bool measures(const Trend& trend) const;

  // `before` counts only if the request is for paired runs.
  void record(const git::Commit& before, const Source& source, Report& run);

  // Compares the two for these trends alone, each against half of its step.
  void test_steps(const Sides<git::Commit>& commits,
                  const std::vector<std::pair<const Trend*, double>>& steps);

 private:
  void measure_alone(const workspace::Contents& head, Report& run);
  void measure_paired(const git::Commit& base, const workspace::Contents& head, Setup setup,
                      RunFacts& facts, Report& run);

  const git::Repository& repository_;
  const RecordRequest& request_;
  history::Store& store_;
  const git::Snapshot& overlay_;
  Session& session_;
  Setup setup_;
  workspace::Project project_;
  std::string recipe_;
};

}  // namespace perfgate::app
