#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"
#include "gate/request.hpp"
#include "policy/policy.hpp"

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
  Names replaced;  // The config's benchmarks, where --run takes their place.

  // Throws Error if a filter or one of the project's rules matches nothing.
  void check_names(const measure::Selection& selection, const Names& names) const;
};

// Needs no config, and no benchmarks.
Setup load_setup(const Request& request);

// Throws Error unless there is a benchmark to run, and every rule and filter can match.
Setup load_setup_to_run(const Request& request);

}  // namespace perfgate::gate
