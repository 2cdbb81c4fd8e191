#pragma once

#include <map>

#include "schedule/member.hpp"
#include "util/progress.hpp"

namespace perfgate::schedule {

// Says how the measuring of a suite goes. Benchmarks are numbered in the order in which they end.
class Narrator {
 public:
  // All but the last two must outlive this.
  Narrator(Progress& progress, const policy::Policy& policy, const os::Timer& clock, bool has_base,
           std::size_t benchmarks)
      : progress_(progress),
        policy_(policy),
        clock_(clock),
        has_base_(has_base),
        benchmarks_(benchmarks) {}

  void step(const std::string& line) { progress_.step(line); }

  // Before a pair. `share` is that of each test in the suite; the time left is at most `budget`.
  void show_status(const Member& member, double share, double budget);

  // With the worst regression, so that nobody has to wait for the report to learn of it.
  void say_how_it_went(const Member& member, double share);

 private:
  struct Estimate {
    const Member* member;
    double made;
    double end;
  };

  [[nodiscard]] std::string label_of(const Member& member) const;
  [[nodiscard]] std::string regression_in(const Member& member, double share) const;

  Progress& progress_;
  const policy::Policy& policy_;
  const os::Timer& clock_;
  bool has_base_;
  std::size_t benchmarks_;
  std::map<const Member*, std::size_t> numbers_;
  double seconds_of_the_numbered_ = 0;
  std::optional<Estimate> estimate_;
};

}  // namespace perfgate::schedule
