#pragma once

#include <string>
#include <vector>

#include "model/machine.hpp"

namespace perfgate::os {

Machine this_machine();

// The cores that this process may run on.
std::vector<int> allowed_cores();

// Bytes that could be used without swapping, within the limit of a container.
double available_memory();

// The CPU's model and features: all that `-march=native` can see.
std::string cpu_identity();

}  // namespace perfgate::os
