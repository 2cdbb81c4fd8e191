#pragma once

#include <vector>

#include "config/kind.hpp"
#include "git/snapshot.hpp"
#include "workspace/tree/dates.hpp"

namespace perfgate::workspace {

// The files that differ between two sides, and belong to the benchmarks.
struct BenchmarkSources {
  Paths own;    // They hold no code that is under test.
  Paths mixed;  // They may hold the code under test too.
};

// `folder` is the config's, from the top of the repository.
BenchmarkSources find_benchmark_sources(const git::Snapshot& base, const git::Snapshot& head,
                                        const std::vector<config::SourceSign>& signs,
                                        const fs::path& folder);

}  // namespace perfgate::workspace
