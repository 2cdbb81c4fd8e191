#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/formats.hpp"
#include "util/text.hpp"
#include "util/units.hpp"
#include "workload/program/program_workload.hpp"

namespace perfgate::workload {
namespace {

// A program may well keep the count in an int.
constexpr double most_iterations = 1 << 30;

// What a launch spent on its iterations, by its own clock if it has one.
struct Lap {
  double seconds = 0;
  double idle_seconds = 0;  // For as many calls of an empty function.
  bool by_own_clock = true;
};

class Calibrator {
 public:
  Calibrator(const Task& task, Workload& workload, Side side, Runner& runner)
      : task_(task), workload_(workload), side_(side), runner_(runner) {}

  std::optional<Fault> fault;
  double startup_seconds = 0;  // That much of a launch from outside is no iteration's.

  // 0 if there is a fault.
  double find_count() {
    const Lap single = best_of(2, 1);
    const double fixed = single.by_own_clock ? 0 : single.seconds;
    // From outside, a launch should be long beside its start.
    const double usual = single.by_own_clock ? 0.02 : std::clamp(10 * fixed, 0.1, 1.0);
    const double wanted = task_.program.min_sample_time.value_or(usual);
    // A long launch may be all start, and its one iteration nothing.
    if (single.seconds >= wanted && (single.by_own_clock || lap(2).seconds >= 1.75 * fixed))
      return 1;
    if (fault) return 0;
    const double target = std::max(wanted, fixed);

    const double measurable = std::max(std::min(target / 4, 0.02), fixed / 2);
    for (double count = 2; count <= most_iterations && !fault;) {
      // One slow launch may be the machine's doing.
      if (lap(count).seconds - fixed >= measurable) {
        const Lap best = best_of(3, count);
        if (best.seconds - fixed >= measurable) return scaled(best, fixed, count, target);
      }
      count *= 2;
    }
    if (!fault) {
      blame(
          fmt::format("its time does not grow with {{iterations}}, up to {:.0f}", most_iterations),
          "have it repeat its work that often, in a way that the optimiser cannot remove");
    }
    return 0;
  }

 private:
  Lap lap(double count) {
    if (fault) return {};
    runner_.set_iterations(count);
    const Run run = std::move(workload_.take(PairSpec().only_on(side_)).front()[side_]);
    fault = run.fault;
    const bool by_patterns = task_.output.idle.has_value();
    if (!fault && by_patterns && !run.figures.missing.empty())
      fault = run.figures.missing.front().fault;
    if (fault) return {};
    const auto& results = run.figures.results;
    if (!by_patterns && !formats::habits_of(results.format).times_one_iteration)
      return {run.usage.wall_seconds, 0, false};
    Lap own{.idle_seconds = run.figures.idle_seconds};
    for (const Reading& reading : by_patterns ? run.figures.readings : results.readings) {
      if (dimension_of(reading.metric.unit) == Dimension::time)
        own.seconds += reading.values.front() * count;
    }
    return own;
  }

  Lap best_of(int launches, double count) {
    Lap best = lap(count);
    while (--launches > 0) {
      const Lap next = lap(count);
      best.seconds = std::min(best.seconds, next.seconds);
      best.idle_seconds = std::min(best.idle_seconds, next.idle_seconds);
    }
    return best;
  }

  double scaled(const Lap& best, double fixed, double count, double target) {
    if (best.seconds < 1.75 * best.idle_seconds) {
      blame(fmt::format("a call takes {}, and one of an empty function {}",
                        format_value(best.seconds / count, "s"),
                        format_value(best.idle_seconds / count, "s")),
            "give it more to do; return the result, and take inputs from a volatile or from "
            "global data, or the optimiser removes the work");
      return 0;
    }
    const double each = (best.seconds - fixed) / (best.by_own_clock ? count : count - 1);
    startup_seconds = std::max(fixed - each, 0.0);
    return std::min(std::ceil(target / each), most_iterations);
  }

  void blame(const std::string& cause, const std::string& fix) {
    fault = {FaultKind::unmeasurable,
             side_,
             {fmt::format("on {}, {} is too fast to measure: {}", name_of(side_),
                          quote(task_.benchmark.name), cause),
              fix}};
  }

  const Task& task_;
  Workload& workload_;
  Side side_;
  Runner& runner_;
};

}  // namespace

void ProgramWorkload::calibrate() {
  if (!task_.program.has_iterations()) return;
  std::vector<double> counts;
  double startup_seconds = 0;
  for (const Side side : {Side::head, Side::base}) {
    if (!whole_.can_run(side)) continue;
    Calibrator calibrator(task_, *this, side, runners_[side]);
    const double count = calibrator.find_count();
    if (calibrator.fault) {
      whole_.faults[side] = calibrator.fault;
    } else {
      counts.push_back(count);
    }
    startup_seconds = std::max(startup_seconds, calibrator.startup_seconds);
  }
  findings_.iterations = runners_.head.iterations();
  if (counts.empty()) return;
  // Enough for the faster side, unless that would make the slower one endless.
  const auto [fewest, most] = std::ranges::minmax(counts);
  findings_.iterations = std::min(most, 10 * fewest);
  for (const Side side : both_sides) runners_[side].set_iterations(*findings_.iterations);

  constexpr double notable_startup = 0.01;
  if (startup_seconds < notable_startup || !task_.output.timed) return;
  findings_.notes.push_back(
      fmt::format("The {} that it takes to start is shared among the iterations; a longer "
                  "min_sample_time makes that count for less.",
                  format_duration(startup_seconds)));
}

}  // namespace perfgate::workload
