#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/side.hpp"

// Where one run of a program spent its time, or the mean of several runs.
namespace perfgate {

struct Counter {
  std::string name;
  std::string unit;  // A base unit.
  double total = 0;
};

struct Cost {
  double exclusive = 0;
  double inclusive = 0;
};

using SourceLine = std::pair<std::string, std::size_t>;  // A file, and a line from 1.

// A function or a timer. Figures with no counter named are of the profile's first.
struct Region {
  std::string name;         // Without what changes from build to build, such as source lines.
  std::string place;        // Tells namesakes apart, and puts them in order.
  std::vector<Cost> costs;  // By counter.
  double calls = 0;
  double on_busiest_rank = 0;  // Exclusive, like the next two.
  double on_mean_rank = 0;
  std::vector<double> by_run;  // Empty unless this is a mean.
  bool listed = true;          // False if the profile has no exclusive cost for it.
  bool throttled = false;      // The profiler stopped timing it during the run.
  // Its exclusive cost by the project's line that spent it, or called for it. Only perfgate's own
  // profiling gives these.
  std::map<SourceLine, double> lines;
};

// A region as reached by one chain of calls. Frame 0 stands above all, and parents come first.
struct StackFrame {
  // In place of a region: the middle of a very deep stack.
  static constexpr std::size_t left_out = 0xffff'ffff;

  std::size_t parent = 0;
  std::size_t region = 0;
  double inclusive = 0;
};

// The exclusive times inside one of TinyProfiler's BEGIN REGION blocks.
struct Section {
  std::map<std::string, double> exclusive;
  std::optional<double> other;
};

struct Profile {
  std::string format;
  std::string part;               // Which process or thread of a run, if a file holds only one.
  std::vector<Counter> counters;  // The one that stands best for time is first.
  std::vector<Region> regions;
  std::vector<StackFrame> stacks;  // The heaviest. Empty if the format says nothing of callers.
  std::map<std::string, Section> sections;
  std::optional<double> other;  // The row that small regions were folded into.
  bool counts_calls = false;
  std::size_t ranks = 1;
  std::size_t threads = 1;  // Of all ranks together, where the figures are their mean.
  std::optional<double> first_threads_total;  // The mean total of each rank's first thread.
  double sample_cost = 0;  // What one sample stands for, if it was sampled at a known rate.
  std::vector<double> totals_by_run;
  std::vector<std::string> notes;

  // That of largest inclusive cost. A profile always has a region.
  [[nodiscard]] const Region& main_region(std::size_t counter = 0) const;
  void scale(double factor);
};

using Profiles = Sides<Profile>;

// A function's name without its return type, template arguments and parameters: "std::sort".
std::string bare_name(std::string_view function);

// Also without its namespace, package or file: "sort".
std::string own_name(std::string_view function);

}  // namespace perfgate
