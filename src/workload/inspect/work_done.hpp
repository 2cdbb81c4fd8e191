#pragma once

#include <limits>
#include <optional>
#include <string>

#include "workload/workload.hpp"

// Did a launch that succeeded do its work? Judged from what it printed, wrote and took.
namespace perfgate::workload {

// For `same_output`: all launches of both sides must print what base's first did.
class SameOutput {
 public:
  // Head's fault if they differ. `entry` is the side's folder in the cache, which may be named.
  std::optional<Fault> check(const std::string& title, Side side, std::string printed,
                             const fs::path& entry);

 private:
  std::optional<std::size_t> hash_;
  std::string start_;
  Side first_ = Side::base;
};

// What one side's launches put out, and how quick they can be.
struct Yield {
  std::size_t launches = 0;
  double least_seconds = std::numeric_limits<double>::infinity();
  std::size_t output_bytes = 0;  // Of the last launch, as is the next.
  std::size_t error_bytes = 0;
  std::uintmax_t file_bytes = 0;  // Of the last that was watched.

  void note(const os::Finished& finished);
};

// A warning if head is far quicker, and puts out much less or has new errors.
std::optional<Warning> warn_of_less_output(const std::string& title, const Sides<Yield>& yields);

// Adds a launch's to `all`. A fault if figures of one metric are then in units that differ.
std::optional<Fault> check_units_agree(const std::string& title, const UnreadUnits& more,
                                       UnreadUnits& all);

// The files that a launch wrote and left, apart from Python's compiled modules.
std::set<fs::path> left_by(const os::FileUse& use);

}  // namespace perfgate::workload
