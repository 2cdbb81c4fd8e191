#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"
#include "config/table.hpp"

// Private to this folder.
namespace perfgate::config {

std::vector<std::string> benchmark_keys();

// As written: nothing is expanded.
Benchmark read_benchmark(const Table& table);

std::string read_name(const Table& table);

}  // namespace perfgate::config
