#pragma once

#include "config/plan.hpp"
#include "config/table.hpp"

// What reading any [[benchmark]] takes, and what the readers of its kinds share.
namespace perfgate::config {

std::vector<std::string> benchmark_keys(const KindReaders& kinds);

// As written: nothing is expanded.
Benchmark read_benchmark(const Table& table, const KindReaders& kinds);

std::string read_name(const Table& table);

// `globs` is the key that names the files.
FileSet read_file_set(const Table& table, const Value& globs);

}  // namespace perfgate::config
