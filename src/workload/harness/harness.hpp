#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "workload/program/runner.hpp"

namespace perfgate::workload {

using Arguments = std::vector<std::string>;
// Runs one side's program with more arguments.
using Ask = std::function<Answer(const Arguments&)>;

// What a program says of itself before anything is measured.
struct Listing {
  // What it can be told to run. A name may stand for several cases, or for none. These serve only
  // to leave cases out and to find one that fails: a run alone says which cases exist.
  std::vector<std::string> names;
  bool has_names = true;    // If not, it can tell only by running them.
  Arguments always;         // What this version needs in every launch.
  std::string seed_option;  // Set if the program would otherwise draw a seed of its own.
  os::Mark mark;            // If it cannot ask for turns.
  bool can_fix_iterations = false;
  bool can_skip = false;  // It takes a pattern of cases to leave out.
  bool takes_whole_seconds = false;
  double authors_seconds = 0;  // For a case, if the command gives a time.
  std::vector<std::string> notes;
};

// How long a case is measured. Counts that its author fixed prevail over all of this.
struct Length {
  double seconds = 0;            // 0 is as little as the harness allows, with no warm-up.
  std::uint64_t iterations = 0;  // In a round. 0 is the harness's own choice.
  // A harness warms up by one of these, or in its own way.
  std::uint64_t warm_up_iterations = 0;
  std::size_t warm_up_rounds = 0;
  std::size_t rounds = 1;  // Which share `seconds`.

  [[nodiscard]] double of_a_round() const { return seconds / static_cast<double>(rounds); }
};
// Of a round in which a harness warms up, or in which that is watched.
inline constexpr double round_seconds = 0.05;

struct CaseName {
  std::string name;  // As the harness takes it. Empty for a result that is of no case.
  std::string kin;   // As in Case.
};

// What one launch is to run.
struct Request {
  std::vector<CaseName> cases;
  std::vector<Length> lengths;  // For each, or none. Only a plugin can tell them apart.
  Length length;                // One that suits them all.
  bool runs_all = false;        // So no case is named to the harness.
  bool fixes_its_work = false;  // By its iterations, even if that takes in the first call.

  [[nodiscard]] std::vector<std::string> names() const;
};

// A file of templates/ that the harness loads: from a folder that `variable` lists, or if that is
// null, by an argument that names {plugins}.
struct Plugin {
  const char* file;
  const char* variable = nullptr;
};

// How to drive one kind of benchmark program.
struct Harness {
  enum class WarmUp {
    its_own,
    fixed,  // Its code is compiled as it runs, and it warms up for a set time.
    found,  // That may take many rounds, which the survey counts.
  };

  const char* name;  // In the config; also that of its format.
  const char* main_metric;
  config::SourceSign sources;
  // Of a case that runs alone: short, so that the two sides of a pair meet the same machine.
  double brief_seconds;
  double screen_seconds;   // Of a case in the screen.
  double default_seconds;  // Of a case in a plain run.
  double fewest_iterations = 1;
  // In a brief launch, a case is measured in up to so many rounds, each with a figure of its own.
  // More would let their median step around more of the program's periodic costs.
  std::size_t most_rounds = 1;
  bool takes_counts = false;  // In a brief launch, if its cases have one count.
  // Whether --help is this harness's.
  bool (*wrote_help)(const std::string& help);
  // Throws Error if the program cannot answer.
  Listing (*list)(const Ask& ask, const Command& command);
  // It may run other cases too. An argument may name {output}.
  Arguments (*arguments)(const Request& request, const Listing& listing, const Command& command);
  // Also gives the result the identity that it has on every machine. Null if each is a case.
  CaseName (*case_of)(Identity& result, const formats::Results& all,
                      const std::set<std::string>& listed) = nullptr;
  // From the results of one case. Null if the harness has no CPU clock.
  std::optional<TimedPart> (*timed_part)(const formats::Results& results) = nullptr;
  // From the same, the seconds of the shortest round that gives its pace. Null if any does.
  double (*least_round)(const formats::Results& results) = nullptr;
  std::optional<Plugin> plugin;
  const char* file_separator = nullptr;  // Ends the file with which a case's name starts.
  // Names the folder in which it would keep one launch's results for the next.
  const char* scratch_variable = nullptr;
  const char* java_option = nullptr;
  // A case is a test case, which is a result's context, and may hold several benchmarks or none.
  bool has_test_cases = false;
  bool isolates_cases = false;  // Each has a process of its own.
  WarmUp warm_up = WarmUp::its_own;
  // Adds whatever else a launch needs. Without a mark, one that has turns asks for them as
  // os/process/turns describes. `head` may make what both sides' launches then use.
  void (*equip)(os::Launch& launch, const Request& request, Runner& head) = nullptr;
};

// From the table of harnesses.
std::vector<std::string> harness_names();
// Each is null if there is none.
const Harness* harness_named(const std::string& name);
const Harness* harness_that_wrote(const std::string& help);
// Asks the program. Throws Error if it is of no known harness.
const Harness& recognise_harness(const Ask& ask);

// The answer's standard output. Throws Error if the program failed.
std::string output_of(const Answer& answer);
// For a plugin, which takes a name of 400 bytes or more as the start of one.
Arguments plugin_arguments(const Request& request);
// A regular expression, in any dialect, for exactly these texts, or for the start of a huge one.
std::string exactly(const std::vector<std::string>& texts);
// As much of a name as is given to a harness.
std::string_view start_of(std::string_view name);

}  // namespace perfgate::workload
