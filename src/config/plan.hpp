#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/kind.hpp"
#include "model/measurements.hpp"
#include "policy/policy.hpp"
#include "policy/selection.hpp"

// A checked perfgate.toml. Paths are relative to its folder.
namespace perfgate::config {

inline constexpr std::string_view config_name = "perfgate.toml";

inline constexpr std::size_t most_benchmarks = 100'000;
inline const std::string too_many_benchmarks =
    "the plan has over " + std::to_string(most_benchmarks) + " benchmarks, which is the limit";

// An old name, and the new one.
using Renames = std::map<std::string, std::string>;

// A key's value as text that is equal for equal values.
struct Spelling {
  std::string whole;
  std::set<std::string> items;  // Of a list, or of each list in a table.
};
using Spellings = std::map<std::string, Spelling>;  // By key.

struct Build {
  std::string variant;
  Command command;
  Environment env;
  double timeout = 30 * 60;
  bool incremental = false;
  std::optional<std::vector<std::string>> overlay;  // If not set, the benchmarks' own sources.
  std::string overlay_where;
  std::vector<std::string> inputs;  // Files outside git that the build reads.
  std::string definition;           // The whole table, to tell whether it has changed.

  [[nodiscard]] std::vector<std::string> overlay_globs() const {
    return overlay.value_or(std::vector<std::string>());
  }
};

// The globs of a benchmark that has not met its files yet.
struct FileSet {
  std::vector<std::string> globs;
  std::vector<std::string> excludes;
  std::string where;
  // Set for a corpus, whose files are inputs. Otherwise the kind finds benchmarks in the files.
  std::optional<Side> inputs_from;
  std::string wanted = "file";  // Completes "matches no".
};

// The [slurm] table. What it leaves out is the cluster's choice.
struct SlurmSettings {
  Parameters placement;  // Such as the partition, by the name of sbatch's option.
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
  AnyKind kind;
  std::string definition;  // The whole table, to tell whether it has changed.
  Lineage lineage;

  std::optional<FileSet> files;
  std::optional<Allocation> allocation;  // If set, it runs on Slurm.
  Renames renames;                       // For the names that it reports, without its own in front.
  std::vector<WarningKind> allowed;
  std::vector<std::string> excluded;  // Globs on the names that it lists.
  std::vector<std::string> paths;     // If there are any, only a change in them can affect it.

  [[nodiscard]] const std::string& table_name() const {
    return lineage.table.empty() ? name : lineage.table;
  }
  // Whether it may yet turn out to have any name under its own.
  [[nodiscard]] bool is_open() const { return kind->is_open() || files; }
  [[nodiscard]] std::optional<Metric> printed_metric(const std::string& wanted) const;
  // `excluded`, as globs on whole names.
  [[nodiscard]] std::vector<std::string> excluded_names() const;
  // The metrics that are known before it runs.
  [[nodiscard]] std::vector<Subject> subjects() const;
  // What stands for the whole benchmark, where it has no values to show.
  [[nodiscard]] Subject main_subject() const;
  // Whether the selection picks it, or may pick a name that it will report.
  [[nodiscard]] bool may_be_picked_by(const policy::Selection& selection) const;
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
  // The tables as they are written, to tell how a change has altered them.
  Spellings build_keys;
  std::map<std::string, Spellings> benchmark_keys;  // By name.

  // Null if there is no such benchmark.
  [[nodiscard]] const Benchmark* find(const std::string& name) const;
  // What `earlier`'s benchmark is here, under its own name or by [rename]. Null if it is gone.
  [[nodiscard]] const Benchmark* successor_of(const Benchmark& old, const Plan& earlier) const;
};

}  // namespace perfgate::config
