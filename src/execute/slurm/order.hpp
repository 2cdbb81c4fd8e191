#pragma once

#include <string>

#include "policy/policy.hpp"
#include "schedule/options.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::execute {

// What is in a job's folder.
namespace file {
inline constexpr const char* script = "job.sh";
inline constexpr const char* order = "order";
inline constexpr const char* program = "perfgate";
inline constexpr const char* launcher = "rank";
inline constexpr const char* log = "log";
inline constexpr const char* result = "result";
inline constexpr const char* ended = "ended";
}  // namespace file

// All that a job has to know. It may start hours later, so it reads nothing in the checkout.
struct Order {
  std::string config_text;
  fs::path config_file;
  std::string benchmark;
  config::Overrides overrides;
  std::vector<policy::Layer> layers;  // Settings without a key do not travel.
  schedule::Options options;
  workspace::Workspace workspace;  // Without the build's keys or the environment.
};

std::string to_json(Order order);
Order read_order(const fs::path& file);

}  // namespace perfgate::execute
