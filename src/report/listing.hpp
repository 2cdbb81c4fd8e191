#pragma once

#include <string>

#include "gate/preview.hpp"

namespace perfgate::report {

// The benchmarks, and the rule that each of their metrics gets.
std::string to_terminal(const gate::Preview& preview);

}  // namespace perfgate::report
