#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "workload/program/runner.hpp"

namespace perfgate::workload {

using Arguments = std::vector<std::string>;

// Runs one side's program with more arguments.
using Ask = std::function<Answer(const Arguments&)>;

// Whether a case, with all that is under it, is left out and need not be run to list it.
using IsLeftOut = std::function<bool(const std::string& name)>;

// The least that a harness can run alone.
struct Case {
  std::string name;
  std::vector<std::string> benchmarks;  // What it reports: for most harnesses, just its name.
  // What it adds to a launch of several. Set only where it is worth sharing one, and that worked.
  std::optional<double> seconds;
  std::string file;     // Set if it can share all its launches, with the cases of any file.
  Arguments picked_by;  // Where the harness cannot pick it by its name.
};

struct Listing {
  std::vector<Case> cases;
  // Cases, or their parents, that failed while being listed, and so may have more than was seen.
  std::vector<std::string> broken;
  Arguments always;         // What this version needs in every launch.
  std::string seed_option;  // Set if the program would otherwise draw a seed of its own.
  bool can_fix_iterations = false;
  bool takes_whole_seconds = false;
  std::vector<std::string> notes;
};

// How long a round measures: a number of iterations, or if that is 0, about `seconds`.
struct Length {
  double seconds = 0;
  std::uint64_t iterations = 0;
  // Only a harness that needs its warm-up found is asked for other counts than these.
  std::size_t rounds = 1;
  std::size_t warm_up_rounds = 0;
  double warm_up_seconds = 0;  // Of each.
  std::size_t processes = 1;   // Each is fresh, and has all of those rounds.
  std::map<std::string, std::uint64_t> iterations_by_case;  // In a launch of several.
};

// A file of templates/ that the harness loads: from a folder that `variable` lists, or if that is
// null, by an argument that names {plugins}.
struct Plugin {
  const char* file;
  const char* variable = nullptr;
};

// How to drive one kind of benchmark program.
struct Harness {
  const char* name;  // In the config; also that of its format.
  const char* main_metric;
  config::SourceSign sources;
  // Short, so that the two sides of a pair meet the same machine. Empty if it cannot be told.
  std::optional<double> sample_seconds;
  // Whether --help is this harness's.
  bool (*wrote_help)(const std::string& help);
  // Throws Error if the program cannot list them.
  Listing (*list)(const Ask& ask, const Command& command, const IsLeftOut& is_left_out);
  // To run these cases; with several, it may run others too. An argument may name {output}.
  Arguments (*arguments)(const std::vector<std::string>& names, const Length& length,
                         const Listing& listing, const Command& command);
  // False if a result is not the case's. Otherwise it is given the identity that it has on
  // every machine, and under the case's name on head.
  bool (*claim)(Identity& result, const std::string& name, const std::string& head_name);
  // From the results of one case. Null if the harness has no CPU clock.
  std::optional<TimedPart> (*timed_part)(const formats::Results& results) = nullptr;
  std::optional<Plugin> plugin;
  // Names the folder in which it would keep one launch's results for the next.
  const char* scratch_variable = nullptr;
  const char* java_option = nullptr;
  bool needs_its_warm_up_found = false;  // Its code may take many rounds to be compiled.
  // Whether it asks for turns when PERFGATE_TURNS names a folder, as os/process/turns describes.
  bool takes_turns = false;
  std::size_t processes_in_turns = 1;  // Where one launch can start several, to save time.
  // If that takes more. `head` may make what both sides' launches then use.
  void (*equip_for_turns)(os::Launch& launch, const Length& length, Runner& head) = nullptr;
};

// From the table of harnesses.
std::vector<std::string> harness_names();
// Each is null if there is none.
const Harness* harness_named(const std::string& name);
const Harness* harness_that_wrote(const std::string& help);

// Asks the program. Throws Error if it is of no known harness.
const Harness& recognise_harness(const Ask& ask);

// As Harness::claim, where a result has just its case's name.
bool claim_by_name(Identity& result, const std::string& name, const std::string& head_name);

// The answer's standard output. Throws Error if the program failed.
std::string output_of(const Answer& answer);

// What the answer has written to {output}, in that format. Throws Error if it cannot be read.
formats::Results results_in(const Answer& answer, const char* format);

// For a plugin. As in a URL, so that no part of a name is taken for a placeholder.
Arguments plugin_arguments(const std::vector<std::string>& names, const Length& length);

// A regular expression, in any dialect, for exactly these texts.
std::string exactly(const std::vector<std::string>& texts);

}  // namespace perfgate::workload
