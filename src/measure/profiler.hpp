#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/explain.hpp"
#include "measure/runner.hpp"

namespace perfgate::measure {

// What measuring a benchmark has shown of how it may be run.
struct ProfilingTerms {
  double seconds = 0;  // Of a solo pair.
  bool one_core = false;
  bool together = false;
};

struct Recording {
  std::optional<Profiles> profiles;  // Means over pairs of runs.
  std::vector<std::string> notes;    // With no profiles: why not.
  bool fixes_its_work = false;       // Both sides were given the same number of iterations.
};

// Profiles both sides with perf, or failing that with callgrind.
Recording record_profiles(Sides<Runner>& runners, ProfilingTerms terms);

}  // namespace perfgate::measure
