#pragma once

#include "workload/workload.hpp"

namespace perfgate::schedule {

// Reads what a run cost, in the one form that the lockstep audit knows, and turns such a cost back
// into the benchmark's metrics. The default reads nothing.
class CostMeter {
 public:
  // The cost is that of the whole launch, and its times are shared among `iterations`.
  static CostMeter from_outside(double iterations);
  // The cost has the times of the part that the program timed itself, scaled to the length of
  // `example`'s launch. Its start-up and its choice of iterations then count for nothing.
  static CostMeter by_own_clocks(const workload::Run& example);

  // Empty if the run lacks a CPU time.
  [[nodiscard]] std::optional<os::Usage> read(const workload::Run& run) const;

  [[nodiscard]] bool gives(const Metric& metric) const;
  // Of a metric that it gives. CPU time stands for wall time, so solo runs must show that it can.
  [[nodiscard]] double value_of(const Metric& metric, const os::Usage& cost) const;

 private:
  bool is_from_outside_ = false;
  double scale_ = 1;  // From a metric's seconds to a cost's.
  std::vector<std::string> own_metrics_;
};

}  // namespace perfgate::schedule
