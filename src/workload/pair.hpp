// What is decided about a pair of launches, and what each of them gives.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/results.hpp"
#include "model/measurements.hpp"
#include "os/process/run.hpp"

namespace perfgate::workload {

// Which side goes first, and which second.
using Order = std::array<Side, 2>;
using Faults = Sides<std::optional<Fault>>;
// A place among a workload's cases.
using CaseId = std::size_t;

// How the two launches share the time.
enum class Overlap {
  none,       // One follows the other.
  slices,     // Both are alive, and one measures at a time.
  one_core,   // Lockstep: the kernel alternates them.
  two_cores,  // Both run freely. This is good for a survey, and not for a sample.
};

// What should not matter about a pair, and is the same for its two sides.
struct Randomisation {
  std::size_t padding = 0;  // Bytes of environment, which move the program's stack.
  std::string seed;         // For the program's own random choices. Empty leaves them to it.
};

struct PairSpec {
  std::vector<CaseId> cases;  // More than one is a shared launch.
  Way way;
  bool is_briefest = false;  // As at the start of the screen, a brief launch is briefer still.
  Overlap overlap = Overlap::none;
  Order order{Side::base, Side::head};
  Sides<bool> sides{true, true};  // Those that are launched.
  Randomisation randomisation;
  int core = -1;                  // That they are held to, or that each slice starts on.
  double turn_seconds = 0;        // As in os::Launch.
  std::optional<double> timeout;  // In place of the benchmark's own.
  os::Watching watching = os::Watching::nothing;
  std::size_t lane = 0;  // Pairs that run at once have different ones.

  [[nodiscard]] PairSpec only_on(Side side) const {
    PairSpec one = *this;
    one.sides[other(side)] = false;
    return one;
  }
};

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

// What one launch gave for one case.
struct Run {
  std::optional<Fault> fault;
  Figures figures;
  os::Usage usage;  // Of the whole launch, like all that follows.
  std::optional<os::FileUse> file_use;
  bool crashed = false;
  bool is_fault_shared = false;  // A launch of several cases failed, and did not say in which.
  os::TurnsTaken turns;          // It counts none if some result had no slice.
};

// How many pairs at once fit in half of `free_memory`.
inline double pairs_that_fit(const Sides<double>& peak_bytes, double free_memory) {
  return free_memory / 2 / std::max(peak_bytes.base + peak_bytes.head, 1.0);
}

// For each of a PairSpec's cases, or if it names none, for the whole.
using Runs = std::vector<Sides<Run>>;

}  // namespace perfgate::workload
