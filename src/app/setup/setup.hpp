#pragma once

#include <set>
#include <string>
#include <vector>

#include "app/request.hpp"
#include "config/expand/expand_files.hpp"
#include "config/plan.hpp"
#include "policy/deal.hpp"
#include "policy/policy.hpp"
#include "workspace/lease.hpp"

namespace perfgate::app {

// The names that rules and filters may refer to.
struct Names {
  std::vector<Subject> subjects;
  std::vector<std::string> open_groups;     // Benchmarks whose own names are not known yet.
  std::vector<std::string> partial_groups;  // Harnesses that may have more names than were run.

  void add(const std::vector<config::Benchmark>& benchmarks);
};

// The picked benchmarks that one job is to measure.
struct Share {
  policy::Deal deal;  // It goes on with the names that harnesses list.
  std::vector<const config::Benchmark*> benchmarks;
  std::vector<const config::Benchmark*> untouched;  // Those that this job reports.
};

// The project's config with the command line laid over it.
struct Setup {
  config::Plan plan;
  policy::Policy policy;
  policy::Selection selection;
  Names replaced;  // The config's benchmarks that do not run: for --run, or on this platform.
  config::Expansion expanded;  // After `expand`.
  Shard shard;
  // The build with the change's own overlay, if the plan has base's in its place.
  std::optional<config::Build> proposed_build;
  std::set<std::string> untouched;  // The plan's benchmarks that their `paths` spare.

  // Finds the files of each `for_each` and `functions`: in `contents`, or with none on disk.
  // Throws Error unless every rule and filter can then match.
  void expand(const workspace::Project* project = nullptr,
              const Sides<workspace::Contents>* contents = nullptr);
  // The expanded benchmarks that the selection may pick.
  [[nodiscard]] std::vector<const config::Benchmark*> picked() const;
  [[nodiscard]] Share share() const;
  // Removes those of a kind that every benchmark allows.
  void drop_allowed(std::vector<Warning>& warnings) const;

  // What a report should say of shared inputs, and of benchmarks that are left out.
  [[nodiscard]] std::vector<std::string> notices() const;

  // Throws Error if a filter or one of the project's rules matches nothing.
  void check_names(const Names& names) const;
};

// Those that the plan has, and those that turned up in measuring.
Names names_in(const Measurements& measurements, const Setup& setup);

Setup setup_of(config::Plan plan, const RulesRequest& request);

// Needs no config, and no benchmarks.
Setup load_setup(const RulesRequest& request);

// Throws Error unless there is a benchmark to run, and every rule and filter can match.
Setup load_setup_to_run(const MeasuringRequest& request);

// Where commands run, from the top: the config's folder, or with no config the user's. A config
// from outside the repository runs at the top.
fs::path folder_of(const config::Plan& plan, const fs::path& root);

workspace::Project project_of(const config::Plan& plan, const fs::path& root,
                              const std::vector<std::string>& pass_env, Progress& progress);

}  // namespace perfgate::app
