#pragma once

#include <string>

#include "model/machine.hpp"

namespace perfgate::os {

Machine this_machine();

// The CPU's model and features: all that `-march=native` can see.
std::string cpu_identity();

}  // namespace perfgate::os
