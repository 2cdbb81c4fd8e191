#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "measure/order.hpp"
#include "measure/runner.hpp"
#include "measure/series_table.hpp"

namespace perfgate::measure {

// One benchmark's launches on both sides, and the series that they yield. If base fails, head goes
// on alone; if head fails, nothing more can be run.
class Trial {
 public:
  Trial(const config::Benchmark& benchmark, const workspace::Workspace& workspace,
        std::uint64_t seed, const std::function<void()>& on_tick);

  // Launches each side once. `warm_up` is the number of leading pairs that will be dropped.
  void run_pair(std::size_t warm_up);

  [[nodiscard]] std::size_t pairs() const { return pairs_; }
  [[nodiscard]] double seconds() const { return seconds_; }  // Without `setup`.
  // A failure of the whole benchmark: head's, if both have one.
  [[nodiscard]] const std::optional<Fault>& fault() const {
    return faults_.head ? faults_.head : faults_.base;
  }
  [[nodiscard]] const std::vector<Series>& series() const { return table_.series(); }
  [[nodiscard]] std::vector<std::string> notes() const;
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  [[nodiscard]] bool can_run(Side side) const { return !faults_[side] && !faults_.head; }
  void set_up(std::array<Side, 2> order);
  Sides<Run> launch_both(std::array<Side, 2> order, bool watch_files);
  Sides<Run> launch_and_audit(std::array<Side, 2> order);
  bool steer_imports(const Sides<Run>& runs);
  void record(Side side, const Run& run);

  const config::Benchmark& benchmark_;
  const workspace::Workspace& workspace_;
  PairOrder order_;
  Sides<Runner> runners_;
  Sides<std::optional<Fault>> faults_;
  workspace::Period setups_;
  SeriesTable table_;
  std::size_t pairs_ = 0;
  double seconds_ = 0;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
};

}  // namespace perfgate::measure
