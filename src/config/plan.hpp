#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pattern.hpp"
#include "model/series.hpp"
#include "policy/policy.hpp"
#include "util/command.hpp"
#include "util/files.hpp"

// A checked perfgate.toml. Paths are relative to its folder.
namespace perfgate::config {

inline constexpr std::string_view config_name = "perfgate.toml";

// In a command: a private file that the program writes its results to.
inline constexpr std::string_view output_placeholder = "{output}";

// In a command: how often to repeat the work.
inline constexpr std::string_view iterations_placeholder = "{iterations}";

inline constexpr std::size_t most_benchmarks = 100'000;

// An old name, and the new one.
using Renames = std::map<std::string, std::string>;

enum class HarnessKind { google_benchmark, catch2, go, automatic };
constexpr auto spellings(HarnessKind /*tag*/) {
  return spelled("google-benchmark", "catch2", "go", "auto");
}

enum class Measure { time, heap };
constexpr auto spellings(Measure /*tag*/) {
  return spelled("time", "heap");
}

struct Build {
  std::string variant;
  Command command;
  Environment env;
  double timeout = 30 * 60;
  bool incremental = false;
  std::vector<std::string> overlay;
  std::string overlay_where;
  std::vector<std::string> inputs;  // Files outside git that the build reads.
  std::string definition;           // The whole table, to tell whether it has changed.
};

struct PatternMetric {
  Metric metric;
  formats::Pattern pattern;
  double scale = 1;  // From the printed unit to the base unit.
  bool covers_all_iterations = false;
};

// A `for_each` or `functions` that has not met its files yet.
struct FileSet {
  std::vector<std::string> globs;
  std::vector<std::string> excludes;
  std::string where;
  Side inputs_from = Side::head;

  bool has_functions = false;
  Command compiler;
  Command flags;
  fs::path harness_template;
  Measure measure = Measure::time;
};

// The program that runs the functions of one file.
struct FunctionHarness {
  fs::path file;
  fs::path program;
  Sides<std::map<fs::path, std::string>> sources;  // To write. None for a side without functions.
  Command compile;
};

// How many steps a simulation takes: `count`, or what the pattern last finds in the file.
struct Steps {
  double count = 0;
  fs::path file;
  std::optional<formats::Pattern> pattern;
};

// The [slurm] table. Empty text leaves the choice to the cluster.
struct SlurmSettings {
  std::string partition;
  std::string account;
  std::string qos;
  std::string constraint;
  std::size_t minutes = 0;
  std::vector<std::string> setup;
  std::vector<std::string> sbatch_args;
  std::vector<std::string> srun_args;
  std::size_t max_jobs = 4;
  double queue_timeout = 24 * 60 * 60;
};

// What a benchmark asks of Slurm.
struct Allocation {
  std::size_t nodes = 1;
  std::size_t ranks_per_node = 1;
  std::size_t threads = 1;
  bool starts_its_own_ranks = false;  // Its command calls srun or the like.

  [[nodiscard]] std::size_t ranks() const { return nodes * ranks_per_node; }
};

struct Benchmark {
  std::string name;
  Command command;
  Command setup;
  Command prepare;
  Environment env;
  fs::path cwd;
  fs::path input;
  double timeout = 10 * 60;
  bool timed = true;  // Gives wall_time, cpu_time and peak_rss.
  bool counts_instructions = false;
  std::vector<PatternMetric> patterns;
  std::string format;                  // If set, more metrics become known when it runs.
  fs::path size;                       // If set, nothing runs: the metric is this file's size.
  std::string definition;              // The whole table, to tell whether it has changed.
  std::optional<HarnessKind> harness;  // If set, perfgate runs each of its benchmarks alone.
  std::optional<double> min_sample_time;
  std::string main_loop;  // A TinyProfiler region. If set, so is `steps`.
  Steps steps;
  std::optional<Subject> harness_case;  // If this stands for one of those.
  Renames renames;                      // For the names that it reports, without its own in front.

  std::string table;  // The name in the config, if that was expanded.
  std::string entry;  // The name before its files were, if they were.
  std::string variant;
  Parameters parameters;
  std::optional<FileSet> files;
  std::shared_ptr<const FunctionHarness> function;
  std::optional<Allocation> allocation;    // If set, it runs on Slurm.
  std::vector<std::string> rank_launcher;  // In its job: the words that start the command's ranks.
  std::string nodes_axis;                  // The parameter that counts its nodes, if one does.
  bool scales_weakly = false;
  bool is_in_corpus = false;
  bool is_new = false;  // Base lacks its file or function.

  [[nodiscard]] const std::string& entry_name() const { return entry.empty() ? name : entry; }
  [[nodiscard]] const std::string& table_name() const { return table.empty() ? name : table; }
  [[nodiscard]] bool has_iterations() const { return command.mentions(iterations_placeholder); }
  // Whether it may yet turn out to have any name under its own.
  [[nodiscard]] bool is_open() const { return !format.empty() || files; }

  [[nodiscard]] const std::string& title() const {
    return harness_case ? harness_case->benchmark : name;
  }
  [[nodiscard]] bool reports_figures() const { return !patterns.empty() || !format.empty(); }
  // Null if it has no such pattern.
  [[nodiscard]] const PatternMetric* find_pattern(const std::string& metric) const;
  // The metrics that are known before it runs. `instructions` is the last.
  [[nodiscard]] std::vector<Subject> subjects() const;
  // What stands for the whole benchmark, where it has no values to show.
  [[nodiscard]] Subject main_subject() const;
  // The mean of `part` over this benchmark's corpus.
  [[nodiscard]] Subject geomean_subject(const Subject& part) const;
};

struct Extends {
  std::string name = "default";
  fs::path folder;  // What a file's name is relative to.
  std::string where;
};

struct ProjectPolicy {
  Extends extends;
  std::vector<policy::Layer> layers;
};

struct Plan {
  fs::path file;  // Absolute; empty with no config.
  std::string text;
  Build build;
  SlurmSettings slurm;
  std::vector<std::string> repositories;  // Others, whose commits the history keeps.
  std::vector<Build> variants;
  std::vector<Benchmark> benchmarks;  // Matrices are expanded, and files are not.
  std::vector<Benchmark> for_other_platforms;
  ProjectPolicy policy;
  Renames renames;
  std::map<std::string, std::size_t> positions;  // In `benchmarks`, by name.

  // Null if there is no such benchmark.
  [[nodiscard]] const Benchmark* find(const std::string& name) const;
};

}  // namespace perfgate::config
