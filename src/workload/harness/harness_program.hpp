#pragma once

#include "workload/harness/harness.hpp"

namespace perfgate::workload {

// One case's part of a launch.
struct CaseRun {
  CaseName id;
  std::string shown;  // Its name in reports, without its program's.
  Run run;
  bool says_why = true;            // If it failed.
  bool varies = false;             // Its name differs from one process to the next.
  bool has_a_fixed_count = false;  // A glance ran as many iterations.
  double first_call = 0;           // Its time, if that was all that a glance at it measured.
  double least_seconds = 0;        // Of the iterations that its author fixed.

  // Its first time, if it has one.
  [[nodiscard]] const Reading* time() const {
    return run.figures.results.readings.empty() ? nullptr : &run.figures.results.readings.front();
  }
};

// One program of a `harness` benchmark.
struct HarnessProgram {
  const Harness* harness = nullptr;  // Null until the program has been asked.
  Program program;
  std::string prefix;  // Of its cases' names, where the benchmark has several programs.
  Sides<bool> is_on{true, true};
  Faults faults;  // A side could not be built.
  Sides<Listing> listings;
  bool has_unlisted_cases = false;  // They are left out, and were not looked into.
  Remarks remarks;
  Sides<Environment> variables;   // What its build tool would have given it.
  bool variables_differ = false;  // By more than the paths of the trees.

  // Gives the runner's launches those, and whatever else the harness needs.
  void equip(Runner& runner) const;
  // Has the runner's side list what it can run. Returns the seconds of its quickest launch, or 0.
  // Throws Error if it cannot.
  double list(Runner& runner);
  // Takes the results out of a launch. A case that the harness says has failed has a fault.
  std::vector<CaseRun> cases_in(Run& launch, const Runner& runner) const;
};

Fault listing_fault(const std::string& benchmark, Side side, const Problem& problem);

}  // namespace perfgate::workload
