#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <limits>

#include "formats/profiles/profiles.hpp"
#include "util/text.hpp"
#include "workload/tools/samplers.hpp"
#include "workload/tools/source_lines.hpp"
#include "workload/tools/tools.hpp"

namespace perfgate::workload {
namespace {

// The pairs give the spread between runs, which is most of a profile's noise.
bool wants_another_pair(std::size_t pairs, double seconds) {
  constexpr std::size_t fewest = 4;
  constexpr std::size_t most = 40;
  return pairs < most && seconds < (pairs < fewest ? 60 : 10);
}

// Of a benchmark with a service, the server is what changed.
os::Launch& part_to_profile(os::Launch& launch) {
  return launch.service ? launch.service->server : launch;
}

// Profiles of pairs of launches.
class SampledPairs {
 public:
  SampledPairs(Sampler& sampler, Sides<Runner>& runners, const Conduct& conduct)
      : sampler_(sampler), runners_(runners), conduct_(conduct), host_(runners.head.host()) {}

  // False if a side gave no samples.
  bool add_pair() {
    const os::Timer watch(host_);
    run_pair(pairs_++);
    const Sides<std::optional<Profile>> both{sampler_.read(runners_.base),
                                             sampler_.read(runners_.head)};
    seconds_ += watch.seconds();
    if (!both.base || !both.head) return false;
    runs_.base.push_back(*both.base);
    runs_.head.push_back(*both.head);
    return true;
  }

  // Adds as many more as are wanted, and gives the means.
  Profiles finish() {
    while (wants_another_pair(pairs_, seconds_)) add_pair();
    return means();
  }

  Profiles means() {
    if (runs_.head.empty()) throw Error(sampler_.name() + " took no samples", "");
    Profiles both;
    for (const Side side : both_sides) {
      both[side] = formats::combine(std::move(runs_[side]), true);
      keep_own_lines(both[side], runners_[side]);
    }
    return both;
  }

  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  os::Launch recording_launch(Side side, int core) {
    os::Launch launch = runners_[side].launch_for_a_tool();
    sampler_.attach(runners_[side], part_to_profile(launch));
    launch.core = core;
    launch.timeout = std::min(3 * launch.timeout, 20 * conduct_.pair_seconds + 30);
    return launch;
  }

  // Sharing a core, the two sides meet the same machine, and each is sampled only while it runs.
  void run_pair(std::size_t pair) {
    const Side first = pair % 2 == 0 ? Side::base : Side::head;
    const std::vector<int> cores = host_.cores();
    const int core = !conduct_.is_parallel && !cores.empty() ? cores[pair / 2 % cores.size()] : -1;
    if (conduct_.can_share_a_core && core >= 0) {
      const auto finished = os::run_together(
          std::array{recording_launch(first, core), recording_launch(other(first), core)});
      conduct_.can_share_a_core = !finished[0].failure && !finished[1].failure;
      if (conduct_.can_share_a_core) return;
    }
    for (const Side side : {first, other(first)})
      check_ran(host_.run(recording_launch(side, core)), sampler_.name());
  }

  Sampler& sampler_;
  Sides<Runner>& runners_;
  Conduct conduct_;
  os::Host& host_;
  std::size_t pairs_ = 0;
  double seconds_ = 0;
  Sides<std::vector<Profile>> runs_;
};

// Empty if Python did not load the sampler, or the program fails with it.
std::optional<Profiles> sample_python(Sides<Runner>& runners, const Conduct& conduct) {
  PythonSampler python;
  SampledPairs pairs(python, runners, conduct);
  try {
    if (pairs.add_pair()) return pairs.finish();
  } catch (const Error&) {
    // Another profiler may still do.
  }
  return std::nullopt;
}

double mean_depth(const Profile& profile) {
  double sum = 0;
  for (const StackFrame& frame : profile.stacks) sum += frame.inclusive;
  return sum / profile.counters.front().total;
}

// Most code is built without frame pointers. A few sparse samples are enough to find its callers.
// Returns false if perf cannot unwind, or finds no more that way.
bool add_callers(Profiles& profiles, PerfSampler& unwinder, Sides<Runner>& runners,
                 const Conduct& conduct) {
  constexpr double seconds = 2;
  constexpr std::size_t most_pairs = 4;
  try {
    SampledPairs pairs(unwinder, runners, conduct);
    for (std::size_t pair = 0; pair < most_pairs && pairs.seconds() < seconds; ++pair)
      pairs.add_pair();
    const Profiles deep = pairs.means();
    if (mean_depth(deep.head) <= mean_depth(profiles.head)) return false;
    for (const Side side : both_sides)
      profiles[side] = formats::with_stacks_of(std::move(profiles[side]), deep[side]);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Profiles sample_with_perf(Sides<Runner>& runners, const Conduct& conduct) {
  PerfSampler perf(std::max(2e-4, conduct.pair_seconds / 40'000), Unwinding::by_frame_pointers);
  SampledPairs pairs(perf, runners, conduct);
  pairs.add_pair();
  if (auto of_python = perf.saw_mostly_python() ? sample_python(runners, conduct) : std::nullopt)
    return std::move(*of_python);
  Profiles profiles = pairs.finish();

  constexpr double unwound_samples = 1500;  // In a launch.
  const double longest =
      std::max(profiles.base.counters.front().total, profiles.head.counters.front().total);
  PerfSampler unwinder(std::max(5e-4, longest / unwound_samples), Unwinding::by_tables);
  const bool has_unwound =
      !perf.saw_a_runtimes_code() && add_callers(profiles, unwinder, runners, conduct);
  for (const Side side : both_sides) {
    look_up_lines(profiles[side], perf.places(side), 1, runners[side]);
    look_up_lines(profiles[side], (has_unwound ? unwinder : perf).places(side),
                  std::numeric_limits<std::size_t>::max(), runners[side]);
  }
  return profiles;
}

bool names_python(const os::Launch& launch) {
  static const RE2 python(R"(\b(python[\d.]*|pytest)\b|\.py\b)");
  return RE2::PartialMatch(join(launch.arguments, " "), python);
}

Profile count_with_callgrind(Runner& runner) {
  os::Launch launch = runner.launch_for_a_tool();
  os::Launch& profiled = part_to_profile(launch);
  const fs::path folder = put_under_valgrind(profiled, "callgrind", runner.temporary_folder());
  check_installed(profiled);
  const os::Finished finished = runner.host().run(launch);
  check_valgrind_could_run(finished);
  check_ran(finished, "valgrind");
  Profile profile = formats::combine(formats::read_callgrind_with_lines(folder), false);
  keep_own_lines(profile, runner);
  return profile;
}

void remark_on_unnamed_code(const Profile& profile, std::vector<std::string>& notes) {
  for (const Region& region : profile.regions) {
    if (region.name.starts_with('[') && !region.name.starts_with("[kernel") &&
        region.costs.front().exclusive > profile.counters.front().total / 4) {
      notes.push_back(
          fmt::format("The functions in {} have no names: do not strip it.", region.name));
    }
  }
}

}  // namespace

Recording record_profiles(Sides<Runner>& runners, const Conduct& conduct) {
  Recording recording;
  std::string why_not_perf;
  try {
    recording.profiles = sample_with_perf(runners, conduct);
  } catch (const Error& error) {
    why_not_perf = printable_line(error.what());
  }
  try {
    if (!recording.profiles) {
      os::Launch launch = runners.head.launch_for_a_tool();
      if (names_python(part_to_profile(launch)))
        recording.profiles = sample_python(runners, conduct);
    }
    if (!recording.profiles) {
      recording.profiles = {count_with_callgrind(runners.base), count_with_callgrind(runners.head)};
      recording.notes.push_back(
          fmt::format("These are instructions, which leave out cache misses and waiting, as {}.",
                      why_not_perf));
    }
    remark_on_unnamed_code(recording.profiles->head, recording.notes);
  } catch (const Error& error) {
    recording.notes.push_back(fmt::format(
        "It could not be profiled: {}, and {}. Install perf (linux-perf on Debian, "
        "linux-tools-generic on Ubuntu) with kernel.perf_event_paranoid at 2 or less, or valgrind.",
        why_not_perf, printable_line(error.what())));
  }
  return recording;
}

}  // namespace perfgate::workload
