#pragma once

#include <string>

#include "core/comparison.hpp"

namespace perfgate::process {

Machine this_machine();

// The CPU's model and features: all that `-march=native` can see.
std::string cpu_identity();

}  // namespace perfgate::process
