#pragma once

#include <functional>
#include <span>

#include "config/plan.hpp"
#include "os/host.hpp"
#include "workload/pair.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::workload {

// The least that a program can run alone.
struct Case {
  Measured heading;  // With nothing measured.
  std::vector<Subject> subjects;
  Sides<bool> is_on{true, true};
  Faults faults;
  std::vector<std::string> notes;
  Way way{.is_long = true};  // The cheapest that may suit it.
  std::string kin;           // Only cases of one kin can share a launch.
  // About what it adds to a launch.
  double brief_seconds = 0;
  double long_seconds = 0;
  double horizon = 0;          // For which a long launch measures it.
  bool is_unaffected = false;  // Its survey showed that, and so did not run base.

  // If base has failed, head goes on alone. If head has, nothing more is run.
  [[nodiscard]] bool can_run(Side side) const {
    return is_on[side] && !faults[side] && !faults.head;
  }
  // Head's, if both have one.
  [[nodiscard]] const std::optional<Fault>& fault() const {
    return faults.head ? faults.head : faults.base;
  }
  [[nodiscard]] double seconds(Way in) const { return in.is_long ? long_seconds : brief_seconds; }
};

// What holds for all the cases of a workload.
struct Traits {
  config::Renames renames;
  std::string setup_key;    // Of its `setup` and `prepare`: equal if shared, and empty for none.
  bool is_harness = false;  // Its survey is done, and is unlike its other launches.
  bool has_a_cpu_clock = false;  // For a part that it times itself.
  bool is_brief = false;         // One of many short launches, worth holding to one core.
  bool reports_figures = false;
  bool needs_whole_allocation = false;
  bool prepares_each_launch = false;
  bool has_a_service = false;
  bool takes_turns = false;
  bool has_whole_turns = false;  // Each lasts for a whole round, or more.
  bool is_interleaved = false;   // The policy says so of one of its cases.
  std::size_t cases = 1;
  std::size_t company = 1;  // How many cases share a process in a plain run.
  double start_up_seconds = 0;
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

// One program: what a launch of it is, and how that is read. When launches happen is for
// `schedule`. A command is a program of one case, which is the whole.
class Workload {
 public:
  Workload(Case whole, Traits traits, os::Host& host)
      : whole_(std::move(whole)), traits_(std::move(traits)), host_(host) {}
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  Case& case_at(CaseId id) { return cases_.empty() ? whole_ : cases_.at(id); }

  // The only place that launches a pair. Several specs run at once, and must overlap.
  std::vector<Runs> take(std::span<const PairSpec> specs);
  Runs take(const PairSpec& spec) { return std::move(take({&spec, 1}).front()); }

  // Before the survey. Returns how many of its seconds count as measuring.
  virtual double get_ready(Order /*order*/) { return 0; }
  // A case's first pair, run the plain way, which may also check what each side really runs.
  virtual Sides<Run> survey(const PairSpec& spec) { return std::move(take(spec).front()); }
  // Between pairs: its files move in memory, if that is cheap or `at_any_cost`.
  virtual void move_files(Order /*order*/, bool /*at_any_cost*/) {}
  // A second pair shows whether the survey's work was done again. This may fail a side.
  virtual void review_second_pair(Order /*order*/, const Sides<Run>& /*runs*/) {}
  // After the last pair: a failure may have begun since the survey. This may fail a side.
  virtual void review_the_end() {}
  // After the survey: whether all that the case uses is the same on both sides, beyond doubt.
  virtual bool proves_unaffected(CaseId /*id*/) { return false; }
  // After the survey. Nothing is linked until a layout is asked for. Null if it has none.
  virtual Layouts* layouts(const LayoutRequest& /*request*/) { return nullptr; }
  // Series that take launches of their own, after the survey.
  virtual std::vector<Series> count_once() { return {}; }
  [[nodiscard]] virtual Findings findings() const { return {}; }
  // Runs a case under a profiler. No pair may follow.
  virtual Recording profile(CaseId /*id*/, const Conduct& /*conduct*/) { return {}; }

 protected:
  // The three steps of a launch. The last gives a run for each of the spec's cases, or one.
  virtual std::optional<Fault> prepare(Side /*side*/) { return std::nullopt; }
  virtual os::Launch launch(Side side, const PairSpec& spec) = 0;
  virtual std::vector<Run> read(Side side, const PairSpec& spec, os::Finished finished) = 0;

  Case whole_;
  std::vector<Case> cases_;
  Traits traits_;
  os::Host& host_;
};

}  // namespace perfgate::workload
