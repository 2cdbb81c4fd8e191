#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "measure/corpus.hpp"
#include "measure/member.hpp"
#include "measure/selection.hpp"
#include "policy/policy.hpp"
#include "util/progress.hpp"
#include "util/stopwatch.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::measure {

struct Options {
  Selection selection;
  std::uint64_t seed = 0;
  std::optional<double> budget;  // Seconds of measuring, for the whole suite.
  bool sample_noise = false;     // Go on for a while, whether or not the verdict is known.
  std::size_t metrics_elsewhere =
      0;  // In other jobs of the same run, with which it shares its errors.
};

// Measures the selected benchmarks, each until its verdict is known or its time is up.
class Suite {
 public:
  Suite(const std::vector<config::Benchmark>& benchmarks, const workspace::Workspaces& workspaces,
        const policy::Policy& policy, Options options, Progress& progress);
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;

  void run();

  // After an interrupt, this leaves out the benchmarks that had not finished.
  [[nodiscard]] std::vector<Measured> results() const;

 private:
  Member& add_member(const config::Benchmark& benchmark);
  void add_cases(Measured& whole, const workspace::Workspace& workspace);
  [[nodiscard]] std::size_t family() const;
  [[nodiscard]] double budget_left() const;
  // False if no corpus wants more pairs for its geometric means.
  bool extend_corpora();
  // Runs pairs until the benchmark is done or has had `slice` seconds. False if it ran none.
  bool advance(Member& member, double slice, std::size_t waiting);
  void update_estimate(const Member& member, std::size_t family, std::size_t waiting);
  void show_status() const;

  const policy::Policy& policy_;
  Options options_;
  Progress& progress_;
  TrialContext context_;
  std::vector<std::unique_ptr<Member>> members_;
  std::map<std::string, Corpus> corpora_;
  std::deque<config::Benchmark> cases_;
  std::size_t trials_ = 0;
  Stopwatch watch_;
  bool complete_ = false;
  std::string activity_;
  std::optional<double> expected_end_;
};

}  // namespace perfgate::measure
