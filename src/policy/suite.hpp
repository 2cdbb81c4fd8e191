#pragma once

#include <string>
#include <vector>

#include "core/comparison.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

// Judges every series under its rule, and sets the comparison's results and verdict. A benchmark
// that matches one of the `accepted` globs may regress, be new or removed, or fail on base.
void judge_suite(const std::vector<Series>& suite, const Policy& policy,
                 const std::vector<std::string>& accepted, Comparison& comparison);

}  // namespace perfgate::policy
