#pragma once

#include "app/init/source_files.hpp"
#include "app/init/starter.hpp"

namespace perfgate::app {

// A part for each project whose sources show benchmarks of a harness that perfgate drives. Those of
// other harnesses are left out.
Starter find_harnesses(const SourceFiles& sources);

inline constexpr const char* pytest_in_the_venv = ".venv/bin/python -m pytest";
// A project whose build gives each side a Python environment of its own.
Starter::Part python_part(const fs::path& folder, Starter::Benchmark benchmark);

}  // namespace perfgate::app
