#pragma once

#include "app/init/starter.hpp"

namespace perfgate::app {

// The projects in `folder` and below it, from their files alone. Throws Error if there is none of a
// kind that perfgate knows.
Starter survey(const fs::path& folder);

// A source file of C or C++ benchmarks there, by its name; empty if there is none.
fs::path native_benchmark_in(const fs::path& folder);

}  // namespace perfgate::app
