#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "model/measurements.hpp"
#include "util/files.hpp"

// Whole gate runs on made-up timings, through the real scheduler and judge on a scripted host.
namespace perfgate::testing {

// The standard's distributions differ between libraries; these give the same numbers everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}
  std::uint64_t bits() { return bits_(); }
  double uniform();  // Above 0 and below 1.
  double normal();

 private:
  std::mt19937_64 bits_;
};

// Gives the times of one benchmark's launches, in the order in which they happen.
using Clock = std::function<double()>;

struct Noise {
  std::string name;
  std::function<Clock(Random&)> start;
  std::function<Clock(Random&)> start_in_lockstep;  // What is left when both meet one machine.
};

// Normal, skewed, heavy-tailed, drifting and two-speed noise of this standard deviation.
std::vector<Noise> made_up_noise(double deviation);

// A count that is 9 or 10, at random.
Noise flickering_count();

// The pairs in each csv file of `folder`, one Noise for each schedule, replayed in order from a
// random start.
std::vector<Noise> recorded_noise(const fs::path& folder);

struct Experiment {
  std::string policy;  // The keys of a [policy] table.
  std::size_t metrics = 1;
  double change = 0;  // Planted in the first metric.
  std::size_t runs = 1000;
  // If set, launches take about this long and are timed from outside, so lockstep may engage.
  // Otherwise each takes a second and reports a figure, and the default time limit is 30 pairs.
  std::optional<double> launch_seconds;
  // In one run of five, head takes three times as long in the first metric, or both sides in all.
  enum class Spikes { none, on_head, on_both } spikes = Spikes::none;

  // The metrics are the cases of one harness, whose launches take no time to start.
  struct Harness {
    Way start;  // The rung that every case begins on.
    // The first case shows `change` only in a way as plain as this, and otherwise `false_change`.
    Way needed;
    double false_change = 0;
    bool takes_turns = false;
  };
  std::optional<Harness> harness;
  // The deviation of a side's time among layouts, and so as it was built. 0 is no native program.
  double layout_luck = 0;
};

// Fractions of the runs.
struct Rates {
  double failed = 0;     // Exit 1.
  double passed = 0;     // Exit 0.
  double regressed = 0;  // The first metric's verdict.
  double ok = 0;
  double in_lockstep = 0;
  double over_layouts = 0;
  double seconds = 0;  // Of a mean run, by the host's clock.
};

// The metrics take their noise from `noises` in turn.
Rates simulate(const std::vector<Noise>& noises, const Experiment& experiment);

}  // namespace perfgate::testing
