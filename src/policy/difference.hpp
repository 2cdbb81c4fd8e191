#pragma once

#include <string>
#include <vector>

#include "policy/policy.hpp"

namespace perfgate::policy {

// Each way in which `now` differs from `before`, as in "threshold is 50%, was 5%".
std::vector<std::string> differences(const Policy& before, const Policy& now);

}  // namespace perfgate::policy
