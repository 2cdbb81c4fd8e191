#pragma once

#include <string>

#include "measure/suite.hpp"

namespace perfgate::slurm {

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
  double timeout = 0;
  policy::Policy policy;  // Settings without a key do not travel.
  measure::Options options;
  workspace::Workspace workspace;  // Without the build's keys or the environment.
};

std::string pack(Order order);
Order unpack_order(std::string bytes);

// Without `benchmark` and `record`.
std::string pack(measure::Measured measured);
measure::Measured unpack_result(std::string bytes);

}  // namespace perfgate::slurm
