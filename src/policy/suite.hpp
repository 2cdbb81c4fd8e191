#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

// Lets benchmarks regress, be new or removed, or fail on base.
struct Acceptance {
  std::string glob;
  std::string source;  // Completes "Accepted by".
};

// Judges every series under its rule, and sets the comparison's results and verdict.
void judge_suite(const std::vector<Series>& suite, const Policy& policy,
                 const std::vector<Acceptance>& accepted, Report& report);

}  // namespace perfgate::policy
