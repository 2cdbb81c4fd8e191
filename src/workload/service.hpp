#pragma once

#include "config/table.hpp"
#include "workload/program/program.hpp"

namespace perfgate::workload {

// Adds what the table's [benchmark.service] says, if it has one.
void read_service(const config::Table& benchmark, Program& program, Output& output);

}  // namespace perfgate::workload
