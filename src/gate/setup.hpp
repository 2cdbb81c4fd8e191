#pragma once

#include <string>
#include <vector>

#include "config/expand/expand_files.hpp"
#include "config/plan.hpp"
#include "gate/request.hpp"
#include "policy/policy.hpp"
#include "workspace/lease.hpp"

namespace perfgate::gate {

// The names that rules and filters may refer to.
struct Names {
  std::vector<Subject> subjects;
  std::vector<std::string> open_groups;     // Benchmarks whose own names are not known yet.
  std::vector<std::string> partial_groups;  // Harnesses that may have more names than were run.

  void add(const std::vector<config::Benchmark>& benchmarks);
};

// The project's config with the command line laid over it.
struct Setup {
  config::Plan plan;
  policy::Policy policy;
  Names replaced;  // The config's benchmarks that do not run: for --run, or on this platform.
  config::Expansion expanded;  // After `expand`.

  // Finds the files of each `for_each` and `functions`: in `contents`, or with none on disk.
  // Throws Error unless every rule and filter can then match.
  void expand(const measure::Selection& selection, const workspace::Project* project = nullptr,
              const Sides<workspace::Contents>* contents = nullptr);
  // What a report should say of shared inputs, and of benchmarks for other platforms.
  [[nodiscard]] std::vector<std::string> notices() const;

  // Throws Error if a filter or one of the project's rules matches nothing.
  void check_names(const measure::Selection& selection, const Names& names) const;
};

// Needs no config, and no benchmarks.
Setup load_setup(const Request& request);

// Throws Error unless there is a benchmark to run, and every rule and filter can match.
Setup load_setup_to_run(const Request& request);

}  // namespace perfgate::gate
