#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/policy/load_policy.hpp"
#include "formats/profiles/profile_results.hpp"
#include "gate/ci_event.hpp"
#include "git/repository.hpp"
#include "measure/suite.hpp"
#include "model/history.hpp"
#include "util/files.hpp"

namespace perfgate::gate {

// What the user asked for. Empty means not given.
struct Request {
  Sides<std::string> names;  // Revisions, or for judge, files and folders.
  fs::path config;
  config::PolicyFlags policy;
  Side policy_from = Side::head;
  measure::Options measuring;
  std::vector<std::string> accept;
  std::string format;
  formats::MainLoop main_loop;  // For judge.
  bool explain = false;
  explain::Terms explaining;

  std::string build;
  std::vector<std::string> run;
  std::optional<double> timeout;
  bool count_instructions = false;
  bool resume = false;
  fs::path cache_folder;
  std::uint64_t cache_bytes = std::uint64_t{10} << 30;
  std::vector<fs::path> report_files;  // Left out of the working tree, which they would change.
  std::vector<std::string> pass_env;

  std::string anchor;
  std::optional<double> anchor_threshold;
  fs::path history;
  std::optional<RunType> run_type;
  std::string branch;
  std::string pool;
  Labels labels;

  bool in_ci = false;
  fs::path ci_workspace;
  std::optional<CiEvent> ci_event;

  [[nodiscard]] git::Access access() const { return {in_ci, ci_workspace}; }
};

}  // namespace perfgate::gate
