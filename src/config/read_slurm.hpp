#pragma once

#include "config/plan.hpp"
#include "config/table.hpp"

// Private to this folder.
namespace perfgate::config {

SlurmSettings read_slurm(const Value& value);

}  // namespace perfgate::config
