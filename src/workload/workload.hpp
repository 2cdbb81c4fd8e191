#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "formats/results.hpp"
#include "os/host.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// Which side goes first, and which second.
using Order = std::array<Side, 2>;

using Faults = Sides<std::optional<Fault>>;

// A metric that the program should have printed, and did not.
struct MissingFigure {
  Metric metric;
  Fault fault;
};

// What followed the numbers that patterns found, and was not read: by name and metric.
using UnreadUnits = std::map<std::pair<std::string, std::string>, std::set<std::string>>;

// The part of a launch that the program timed itself, by both of its clocks, for one iteration.
struct TimedPart {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  std::vector<std::string> metrics;  // Those that are one of these two times.
};

struct Figures {
  std::vector<Reading> readings;  // Of the benchmark as a whole.
  formats::Results results;       // In its format, under their own names.
  std::vector<MissingFigure> missing;
  double idle_seconds = 0;  // What its own harness took for as many calls of an empty function.
  std::optional<TimedPart> timed_part;
  std::string printed;  // All of standard output, if the sides' are compared.
  UnreadUnits unread_units;
};

// What should not matter about a pair of launches, and is the same for its two sides.
struct Accidents {
  std::size_t padding = 0;  // Bytes of environment, which move the program's stack.
  std::string seed;         // For the program's own random choices. Empty leaves them to it.
};

// What one launch gave.
struct Run {
  std::optional<Fault> fault;
  Figures figures;
  os::Usage usage;
  std::optional<os::FileUse> file_use;
  bool crashed = false;
  // Set if it ran at once with the other side. It counts none if some result had no turn.
  std::optional<os::TurnsTaken> turns;
};

// Which of a workload's pairs may be parts of launches that run other workloads too.
enum class Sharing { none, after_the_first_pair, every_pair };

// What such launches have meant for one workload.
struct Share {
  double seconds = 0;          // Its part of launches that others made, less theirs of its own.
  std::optional<Order> order;  // Of its last pair.
};

// What is known of a workload before it runs.
struct Outline {
  Measured heading;  // With nothing measured.
  std::vector<Subject> subjects;
  Sides<bool> is_on{true, true};
  Faults faults;
  config::Renames renames;
  // Stands for its `setup` and `prepare`: equal where benchmarks share them, and empty for none.
  std::string groundwork;
  std::string order_key;         // Decides the order of its pairs, with the seed.
  bool is_one_case = false;      // Of a harness; how many metrics it has is not known yet.
  bool has_a_cpu_clock = false;  // For a part that it times itself.
  bool is_brief = false;         // One of many short launches, worth holding to one core.
  bool reports_figures = false;
  bool needs_whole_allocation = false;
  bool prepares_each_launch = false;
  bool has_a_service = false;
};

// What its launches have shown so far.
struct Findings {
  Remarks remarks;
  std::vector<std::string> notes;  // For each of its series.
  std::optional<double> iterations;
  bool writes_a_shared_file = false;
  // It was seen to write no file but that of its results, so copies of one side may run at once.
  bool leaves_files_alone = false;
  // It has a timed part, and was seen to use no other thread or process, and no socket or lock.
  bool works_alone = false;
};

// Profiles of both sides, as means over pairs of runs.
struct Recording {
  std::optional<Profiles> profiles;
  std::vector<std::string> notes;    // With no profiles: why not.
  bool fixes_its_work = false;       // Both sides were given the same number of iterations.
  bool runs_for_a_set_time = false;  // So only shares of its profile can be compared.
  bool covers_several = false;       // The program runs other benchmarks too.
};

// Other layouts of the programs that a workload runs.
class Layouts {
 public:
  virtual ~Layouts() = default;

  // False if no native program from the trees differs between the sides.
  [[nodiscard]] virtual bool move_anything() const = 0;

  // Calls `pair` with that layout in place on both sides. Throws Error if it cannot be made, or did
  // not stay in place; the cause is a clause that says why.
  virtual void during(std::size_t number, const std::function<void()>& pair) = 0;
};

struct LayoutRequest {
  std::uint64_t seed = 0;
  // To see what layout alone does: even programs that are the same get unrelated layouts.
  bool are_independent = false;
};

// What one launch of a benchmark is, and how it is read. When launches happen is for `schedule`.
class Workload {
 public:
  Workload(Outline outline, os::Host& host) : outline_(std::move(outline)), host_(host) {}
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  [[nodiscard]] const Outline& outline() const { return outline_; }

  // If base has failed, head goes on alone. If head has, nothing more is run.
  [[nodiscard]] bool can_run(Side side) const {
    return outline_.is_on[side] && !outline_.faults[side] && !outline_.faults.head;
  }
  void fail(Side side, Fault fault) { outline_.faults[side] = std::move(fault); }
  // Head's, if both have one.
  [[nodiscard]] const std::optional<Fault>& fault() const {
    return outline_.faults.head ? outline_.faults.head : outline_.faults.base;
  }

  // Before a trial's first pair. Returns how many of its seconds count as measuring.
  virtual double get_ready(Order /*order*/) { return 0; }

  // Between pairs: its files move in memory, if that is cheap or `at_any_cost`.
  virtual void move_files(Order /*order*/, bool /*at_any_cost*/) {}
  // Holds for later launches.
  virtual void vary(const Accidents& /*accidents*/) {}

  // One launch in three steps, so that a schedule can run the two sides' as it likes. Launches
  // of one side that are under way at once have different lanes, from 0.
  virtual std::optional<Fault> prepare(Side /*side*/) { return std::nullopt; }
  virtual os::Launch launch(Side side, std::size_t lane) = 0;
  virtual Run read(Side side, std::size_t lane, os::Finished finished) = 0;

  // All three, alone. `core` is -1 for any.
  Run run(Side side, int core = -1, os::Watching watching = os::Watching::nothing);
  // That for each side that can run.
  virtual Sides<Run> run_each(Order order, int core, os::Watching watching);

  // Whether both sides can run at once, and measure in turns.
  [[nodiscard]] virtual bool takes_turns() const { return false; }
  // For good, and for all that share its launches. `reason` is a clause, or empty if the user
  // chose.
  virtual void forgo_turns(const std::string& /*reason*/) {}
  [[nodiscard]] virtual std::string why_it_forgoes_turns() const { return ""; }
  // After the first pair. Each turn starts on `core`.
  virtual Sides<Run> run_in_turns(Order order, int core) {
    return run_each(order, core, os::Watching::nothing);
  }

  [[nodiscard]] virtual Sharing sharing() const { return Sharing::none; }
  virtual void stop_sharing() {}
  // While it is apart, its pairs are launches of its own.
  virtual void keep_apart(bool /*is_apart*/) {}
  // Whether the others' launches should run it.
  virtual void want_more_pairs(bool /*are_wanted*/) {}
  // Whether one of those has its next pair.
  [[nodiscard]] virtual bool has_a_pair_waiting() const { return false; }
  // Since the last call.
  virtual Share take_share() { return {}; }

  // The first pair, which may also check what each side really runs.
  virtual Sides<Run> run_first_pair(Order order) {
    return run_each(order, -1, os::Watching::nothing);
  }
  // A second solo pair shows whether the first one's work was done again. This may fail a side.
  virtual void review_second_pair(Order /*order*/, const Sides<Run>& /*runs*/) {}

  // Before anything has run: head's figures, if another workload's launch has shown this one to be
  // unaffected.
  virtual std::optional<Figures> known_as_unaffected() { return std::nullopt; }
  // After the first pair: whether all that it uses is the same on both sides, beyond doubt. This
  // may take one more launch.
  virtual bool proves_unaffected() { return false; }

  // After the first pair. Nothing is linked until a layout is asked for. Null if it has none.
  virtual std::unique_ptr<Layouts> layouts(const LayoutRequest& /*request*/) { return nullptr; }

  // Series that take launches of their own, after the first pair.
  virtual std::vector<Series> count_once() { return {}; }

  [[nodiscard]] virtual Findings findings() const { return {}; }

  // Runs it under a profiler. No pair may follow.
  virtual Recording profile(const Conduct& /*conduct*/) { return {}; }

 protected:
  Outline outline_;
  os::Host& host_;
};

}  // namespace perfgate::workload
