#pragma once

#include "app/init/source_files.hpp"
#include "app/init/starter.hpp"

namespace perfgate::app {

// A part for each project whose sources show benchmarks of a harness that perfgate drives. Those of
// other harnesses are left out.
Starter find_harnesses(const SourceFiles& sources);

}  // namespace perfgate::app
