#pragma once

#include <string>
#include <vector>

#include "core/comparison.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

// Lets benchmarks regress, be new or removed, or fail on base.
struct Acceptance {
  std::string glob;
  std::string source;  // Completes "Accepted by".
};

// Judges every series under its rule, and sets the comparison's results and verdict.
void judge_suite(const std::vector<Series>& suite, const Policy& policy,
                 const std::vector<Acceptance>& accepted, Comparison& comparison);

}  // namespace perfgate::policy
