#pragma once

#include "config/kind.hpp"
#include "formats/pattern.hpp"

namespace perfgate::workload {

// In a command: a private file that the program writes its results to.
inline constexpr std::string_view output_placeholder = "{output}";

// In a harness's arguments: the folder of perfgate's plugins.
inline constexpr std::string_view plugins_placeholder = "{plugins}";

// In a command: how often to repeat the work.
inline constexpr std::string_view iterations_placeholder = "{iterations}";

// In the commands and variables of a benchmark with a service: where that listens.
inline constexpr std::string_view port_placeholder = "{port}";

// A server that each launch gets afresh, so that the luck of one process is noise and not bias.
struct Service {
  Command command;
  Command ready;
  double timeout = 60;       // To get ready.
  std::size_t warm_ups = 1;  // Launches of the benchmark's command that are not measured.
};

// How a benchmark's program is started. Paths are relative to the config's folder.
struct Program {
  Command command;
  Command base_command;  // If there is one, `command` is head's alone.
  Command setup;
  Command prepare;
  Environment env;
  fs::path cwd;
  fs::path inner_folder;  // From `cwd`: where the command runs, but not `setup` or `prepare`.
  fs::path input;
  double timeout = 10 * 60;
  std::optional<double> min_sample_time;
  std::vector<int> good_statuses{0};
  std::optional<Service> service;

  // The keys of all but the command, and then `more`.
  static std::vector<std::string> keys_and(std::vector<std::string> more);
  static Program read(const config::Table& table);

  void fill(const config::Filling& filling);
  void take(const config::Overrides& overrides) { timeout = overrides.timeout.value_or(timeout); }
  [[nodiscard]] const Command& command_on(Side side) const {
    return side == Side::base && !base_command.empty() ? base_command : command;
  }
  [[nodiscard]] bool has_iterations() const { return command.mentions(iterations_placeholder); }
};

struct PatternMetric {
  Metric metric;
  formats::Pattern pattern;
  double scale = 1;  // From the printed unit to the base unit.
  bool covers_all_iterations = false;
  std::optional<Direction> better;  // As the config gives it.
};

// How many steps a simulation takes: `count`, or what the pattern last finds in the file.
struct Steps {
  double count = 0;
  fs::path file;
  std::optional<formats::Pattern> pattern;
};

// Which figures a launch gives.
struct Output {
  bool timed = false;              // Gives wall_time, cpu_time and peak_rss.
  std::vector<Metric> of_service;  // Its CPU time and its memory, if there is one.
  std::vector<PatternMetric> patterns;
  std::string format;     // If set, more metrics become known when it runs.
  std::string main_loop;  // A TinyProfiler region. If set, so is `steps`.
  Steps steps;
  // If set, the patterns time the iterations, and this finds the nanoseconds of as many idle ones.
  std::optional<formats::Pattern> idle;
  // If it matches, it gives the nanoseconds of CPU time for what the first pattern times.
  std::optional<formats::Pattern> cpu;
  std::optional<formats::Pattern> expected;  // In what it prints, as a sign that it did its work.
  bool is_compared = false;                  // Both sides must print the same.

  [[nodiscard]] bool reports_figures() const { return !patterns.empty() || !format.empty(); }
  // Whether more metrics become known when it runs.
  [[nodiscard]] bool is_open() const;
  [[nodiscard]] std::vector<Metric> printed_metrics() const;
  // As Kind::subjects.
  [[nodiscard]] std::vector<Subject> subjects() const;
};

// What the launcher measures from outside.
const std::vector<Metric>& timed_metrics();

}  // namespace perfgate::workload
