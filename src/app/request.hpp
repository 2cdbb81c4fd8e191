#pragma once

#include <random>

#include "config/policy/load_policy.hpp"
#include "model/history.hpp"

// The parts that several commands' requests have. Empty means not given.
namespace perfgate::app {

// Which rules, for which benchmarks.
struct RulesRequest {
  fs::path config;
  config::PolicyFlags policy;
  policy::Selection selection;
};

struct MeasuringRequest {
  RulesRequest rules;
  std::string build;
  std::vector<std::string> run;
  std::string format;  // For `run`.
  config::Overrides overrides;
  std::uint64_t seed = std::random_device()();
  std::optional<double> budget;
  bool resume = false;
  bool measure_all = false;
  std::optional<std::size_t> jobs;
  fs::path cache_folder;
  std::uint64_t cache_bytes = std::uint64_t{10} << 30;
  std::vector<std::string> pass_env;
};

struct AcceptingRequest {
  std::vector<std::string> globs;
  std::string label;  // Alone it accepts all. With a colon and a glob, it accepts that.
};

struct StoringRequest {
  fs::path history;
  std::optional<RunType> run_type;
  std::string branch;
  std::string pool;
  Labels labels;
};

}  // namespace perfgate::app
