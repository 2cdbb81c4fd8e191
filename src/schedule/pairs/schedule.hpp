#pragma once

#include <memory>

#include "policy/evidence/allowance.hpp"
#include "schedule/pairs/order.hpp"
#include "workload/workload.hpp"

namespace perfgate::schedule {

using policy::RuledSeries;

// What a benchmark's rules say about how to run it.
struct Terms {
  explicit Terms(const std::vector<RuledSeries>& picked);

  const std::vector<RuledSeries>& all;
  std::size_t warm_up = 0;  // Leading solo pairs that are dropped.
  double threshold = 1;     // The tightest, of the metrics that are not ignored.
  double time_limit = 0;    // The longest.
};

// What the schedules of one benchmark share.
struct Bench {
  workload::Workload& workload;
  os::Host& host;
  PairOrder solo_order;
  PairOrder accidents;
  std::optional<std::size_t> jobs;  // As in Options.
  std::string asked_for;            // The `schedule` of its main metric.

  // Each changes what should not matter: before launches start, and for each pair of them.
  void move_files(workload::Order order, const Terms& terms);
  void vary();
};

struct Pair {
  workload::Order order{};
  Sides<workload::Run> runs;
  bool is_solo = false;  // Each side had the machine to itself, so its figures are its own.
  int core = -1;         // That a solo pair was held to.
  double seconds = 0;
};

// How far a schedule's pairs can be believed.
enum class Trust {
  refuted,            // Solo pairs showed that it misleads.
  none,               // It is not to be used, but what it showed may be true.
  untested,           // More of its own pairs are needed.
  awaits_solo_pairs,  // They are all that it would take to confirm or refute it.
  full,
};

struct Standing {
  std::string reason;             // Completes ", as ...".
  bool is_worth_saying = false;   // The reader may have expected this schedule.
  bool can_share_a_core = false;  // Nothing spoke against it.
  std::optional<std::string> note;
};

// One way to launch the two sides of one benchmark.
class Schedule {
 public:
  virtual ~Schedule() = default;

  // The first in the table that says so makes the next pair. Without `evidence_wanted`, only solo
  // runs are lacking.
  [[nodiscard]] virtual bool takes_next_pair(bool evidence_wanted) const = 0;
  // One pair, or several that ran at once.
  virtual std::vector<Pair> next(const Terms& terms) = 0;

  // Each solo pair, whoever made it, once its faults are in the workload.
  virtual void observe(const Pair& /*solo*/, const Terms& /*terms*/) {}

  // The change comes from the first in the table that has full trust in the end.
  [[nodiscard]] virtual Trust trust() const = 0;
  [[nodiscard]] virtual Standing standing() const = 0;
  // The note that it was chosen.
  [[nodiscard]] virtual std::string announce(const std::string& reason) const = 0;

  // What its pairs say of a metric, unless they are solo pairs or cannot give it.
  [[nodiscard]] virtual Sides<std::vector<double>> values_of(const Metric& /*metric*/) const {
    return {};
  }
};

struct ScheduleKind {
  std::string_view name;  // For the policy's `schedule`, and in reports.
  std::unique_ptr<Schedule> (*make)(Bench& bench);
};

// The table of schedules, sharpest first. The last takes any pair, and always has full trust.
std::span<const ScheduleKind> schedules();

// Throws Error if the policy names one that there is not.
void check_schedule_names(const policy::Policy& policy);

}  // namespace perfgate::schedule
