#include "workload/tools/samplers.hpp"

#include <fmt/format.h>

#include <fstream>

#include "formats/profiles/profiles.hpp"
#include "os/event_counter.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "workload/tools/perf_map.hpp"

namespace perfgate::workload {
namespace {

fs::path samples_place(const Runner& runner) {
  return runner.temporary_folder() / "perfgate-samples";
}

// Each then writes /tmp/perf-PID.map, where perf looks, and inlines only tiny functions.
void have_jit_code_named(const Runner& runner, Environment& environment) {
  const fs::path script = runner.plugins_folder() / "perfgate_profiled.cjs";
  write_template(script.filename(), script);
  environment["NODE_OPTIONS"] +=
      " --perf-basic-prof --interpreted-frames-native-stack --require " + in_double_quotes(script);
  environment["JAVA_TOOL_OPTIONS"] +=
      " -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
      " -XX:+PreserveFramePointer -XX:FreqInlineSize=12 -XX:MaxInlineSize=12";
}

// The path of a file with what `perf script` prints for these options.
fs::path print_samples(Runner& runner, const std::vector<std::string>& options) {
  fs::path text = samples_place(runner).string() + ".txt";
  std::ofstream out(text);
  os::Launch launch = runner.launch_of(
      Command{{"perf", "script", "-i", samples_place(runner), "--no-inline"}}.followed_by(options));
  launch.environment["DEBUGINFOD_URLS"] = "";
  launch.timeout = 600;
  launch.on_output = [&](os::Stream stream, std::string_view chunk) {
    if (stream == os::Stream::output) out << chunk;
  };
  check_ran(runner.host().run(launch), "perf script");
  if (!out.flush()) throw Error("perf's samples could not be kept", "");
  return text;
}

void add_lines(Profile& profile, const fs::path& file) {
  static const ByteRegex form(R"(([^\t]*)\t(.*)\t(\d+)\t (\d+))");
  std::map<std::string, std::map<SourceLine, double>> by_name;
  std::ifstream rows(file);
  for (std::string row, name; std::getline(rows, row);) {
    SourceLine line;
    double cost = 0;
    if (RE2::FullMatch(row, form, &name, &line.first, &line.second, &cost))
      by_name[name][line] = cost;
  }
  for (Region& region : profile.regions) region.lines = std::move(by_name[region.name]);
}

}  // namespace

void PerfSampler::attach(Runner& runner, os::Launch& launch) const {
  remove_tree(samples_place(runner));
  have_jit_code_named(runner, launch.environment);
  // Build ids and BPF events cost a second each time, and the first also write to ~/.debug.
  launch.arguments.insert(
      launch.arguments.begin(),
      {"perf", "record", "--no-buildid", "--no-buildid-cache", "--no-bpf-event",
       unwinding_ == Unwinding::by_tables ? "--call-graph=dwarf,16384" : "-g", "-e", "cpu-clock",
       "-c", fmt::format("{:.0f}", period_ * 1e9), "-o", samples_place(runner), "--"});
  // perf drops the kernel's samples by itself, but newer kernels also refuse it their call stacks.
  if (!os::may_profile_the_kernel())
    launch.arguments.insert(launch.arguments.begin() + 2, "--user-callchains");
  check_installed(launch);
}

std::optional<Profile> PerfSampler::read(Runner& runner) {
  static const ByteRegex python(R"(/(lib)?python[\d.]*t?(\.so[\d.]*)?\)$)");
  const auto read_stacks = [&] {
    return formats::read_perf_script(print_samples(runner, {"-F", "ip,sym,dso"}), period_,
                                     places_[runner.side()]);
  };
  if (unwinding_ == Unwinding::by_tables) return read_stacks();
  std::set<fs::path> maps;
  std::ifstream leaves(print_samples(runner, {"-F", "pid,ip,dso", "--hide-call-graph"}));
  for (std::string process, rest; leaves >> process && std::getline(leaves, rest);) {
    maps.insert("/tmp/perf-" + process + ".map");
    if (!contains(rest, "[kernel")) ++samples_;
    if (RE2::PartialMatch(rest, python)) ++in_python_;
    saw_a_runtimes_code_ = saw_a_runtimes_code_ || rest.ends_with(".map)");
  }
  std::ranges::for_each(maps, drop_replaced_names);
  auto profile = read_stacks();
  for (const fs::path& map : maps) {
    std::error_code not_ours;
    fs::remove(map, not_ours);
  }
  return profile;
}

void PythonSampler::attach(Runner& runner, os::Launch& launch) const {
  const fs::path folder = runner.plugins_folder() / "sampler";
  write_template("perfgate_sampler.py", folder / "sitecustomize.py");
  remove_tree(samples_place(runner));
  fs::create_directories(samples_place(runner));
  launch.environment["PERFGATE_STACKS"] = samples_place(runner);
  std::string& path = launch.environment["PYTHONPATH"];
  path = path.empty() ? folder.string() : folder.string() + ":" + path;
}

std::optional<Profile> PythonSampler::read(Runner& runner) {
  std::vector<Profile> processes;
  for (const fs::path& file : visible_items(samples_place(runner))) {
    std::ifstream stacks(file);
    processes.push_back(formats::read_profile("folded", stacks, "Python's stacks"));
    add_lines(processes.back(), file.parent_path() / (".lines-" + file.filename().string()));
  }
  if (processes.empty()) return std::nullopt;
  Profile profile = formats::combine(std::move(processes), false);
  profile.scale(1e-6);
  profile.format = "python";
  profile.counters.front() = {"cpu_time", "s", profile.counters.front().total};
  profile.sample_cost = 0.0015;  // The sampler sleeps for 1 ms, and then waits for its turn.
  return profile;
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

}  // namespace perfgate::workload
