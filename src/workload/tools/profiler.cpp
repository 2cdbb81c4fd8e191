#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "formats/profiles/profiles.hpp"
#include "util/text.hpp"
#include "workload/tools/tools.hpp"

namespace perfgate::workload {
namespace {

// The pairs give the spread between runs, which is most of a profile's noise.
bool wants_another_pair(std::size_t pairs, double seconds) {
  constexpr std::size_t fewest = 4;
  constexpr std::size_t most = 40;
  return pairs < most && seconds < (pairs < fewest ? 60 : 10);
}

void check_ran(const os::Finished& finished, std::string_view tool) {
  if (!finished.failure) return;
  const std::string_view said = first_line(trim(finished.tail));
  throw Error(
      fmt::format("{} {}{}", tool, *finished.failure, said.empty() ? "" : " (" + quote(said) + ")"),
      "");
}

void check_installed(const os::Launch& launch) {
  if (!os::find_program(launch)) throw Error(launch.arguments.front() + " is not installed", "");
}

// Of a benchmark with a service, the server is what changed.
os::Launch& part_to_profile(os::Launch& launch) {
  return launch.service ? launch.service->server : launch;
}

class PerfSampler {
 public:
  PerfSampler(Sides<Runner>& runners, const Conduct& conduct)
      : runners_(runners),
        conduct_(conduct),
        host_(runners.head.host()),
        period_(std::max(2e-4, conduct.pair_seconds / 40'000)) {}

  Profiles record() {
    Sides<std::vector<Profile>> runs;
    const os::Timer watch(host_);
    for (std::size_t pair = 0; wants_another_pair(pair, watch.seconds()); ++pair) {
      run_pair(pair);
      const Sides<std::optional<Profile>> both{samples_of(Side::base), samples_of(Side::head)};
      if (!both.base || !both.head) continue;
      runs.base.push_back(*both.base);
      runs.head.push_back(*both.head);
    }
    if (runs.head.empty()) throw Error("perf took no samples", "");
    return {formats::combine(std::move(runs.base), true),
            formats::combine(std::move(runs.head), true)};
  }

 private:
  [[nodiscard]] fs::path data_file(Side side) const {
    return runners_[side].temporary_folder() / "perfgate-samples";
  }

  os::Launch recording_launch(Side side, int core) {
    remove_tree(data_file(side));
    os::Launch launch = runners_[side].launch_for_a_tool();
    os::Launch& profiled = part_to_profile(launch);
    // Build ids and BPF events cost a second each time, and the first also write to ~/.debug.
    profiled.arguments.insert(
        profiled.arguments.begin(),
        {"perf", "record", "--no-buildid", "--no-buildid-cache", "--no-bpf-event", "-g", "-e",
         "cpu-clock", "-c", fmt::format("{:.0f}", period_ * 1e9), "-o", data_file(side), "--"});
    launch.core = core;
    launch.timeout = std::min(3 * launch.timeout, 20 * conduct_.pair_seconds + 30);
    check_installed(profiled);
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
      check_ran(host_.run(recording_launch(side, core)), "perf record");
  }

  [[nodiscard]] std::optional<Profile> samples_of(Side side) const {
    const fs::path text = data_file(side).string() + ".txt";
    std::ofstream out(text);
    os::Launch launch = runners_[side].launch_of(
        Command{{"perf", "script", "-i", data_file(side), "-F", "ip,sym,dso", "--no-inline"}});
    launch.environment["DEBUGINFOD_URLS"] = "";
    launch.timeout = 600;
    launch.on_output = [&](os::Stream stream, std::string_view chunk) {
      if (stream == os::Stream::output) out << chunk;
    };
    check_ran(host_.run(launch), "perf script");
    if (!out.flush()) throw Error("perf's samples could not be kept", "");
    return formats::read_perf_script(text, period_);
  }

  Sides<Runner>& runners_;
  Conduct conduct_;
  os::Host& host_;
  double period_;  // Seconds between samples.
};

Profile count_with_callgrind(Runner& runner) {
  os::Launch launch = runner.launch_for_a_tool();
  os::Launch& profiled = part_to_profile(launch);
  const fs::path folder = put_under_valgrind(profiled, "callgrind", runner.temporary_folder());
  check_installed(profiled);
  check_ran(runner.host().run(launch), "valgrind");
  return formats::combine(formats::read_profile_runs("callgrind", folder), false);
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
    recording.profiles = PerfSampler(runners, conduct).record();
  } catch (const Error& error) {
    why_not_perf = printable_line(error.what());
  }
  try {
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
