#pragma once

#include "workload/harness/harness.hpp"

namespace perfgate::workload {

// One program of a `harness` benchmark, and what its cases share.
struct HarnessProgram {
  const Harness* harness = nullptr;  // Null until the program has been asked.
  Program program;
  std::string prefix;  // Of its cases' names, where the benchmark has several programs.
  Sides<bool> is_on{true, true};
  Faults faults;  // A side could not be built, set up or listed.
  Sides<Listing> listings;
  bool has_unlisted_cases = false;  // They are left out, and were not looked into.
  double startup_seconds = 0;       // Of its quickest launch.
  Remarks remarks;
  Sides<Environment> variables;   // What its build tool would have given it.
  bool variables_differ = false;  // By more than the paths of the trees.

  // Gives the runner's launches those, and whatever else the harness needs.
  void equip(Runner& runner, Side side) const;
};

// Runs the benchmark's `setup`, and has each side of `listed` list what it can run.
void list_cases(const Task& task, HarnessProgram& listed);

Fault listing_fault(const std::string& benchmark, Side side, const Problem& problem);

struct PairedCase {
  Sides<std::string> names;       // Empty for a side that lacks the case.
  std::vector<Subject> subjects;  // The main metric of each benchmark that it reports.
  std::optional<double> seconds;  // As in Case, on the slower side. Both have it under one name.
  std::string file;               // As in Case, and likewise.
};

// Head's in their order, then those that only base has.
std::vector<PairedCase> pair_cases(const HarnessProgram& program, const Task& task);

}  // namespace perfgate::workload
