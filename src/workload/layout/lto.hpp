#pragma once

#include "os/process/run.hpp"
#include "workspace/linking/link.hpp"

// With link-time optimisation, the linker compiles its inputs. One link keeps the objects that this
// gives, so that every layout has the same machine code and none is optimised again.
namespace perfgate::workload {

// Has a launch of GNU ld or lld leave what it compiles in `folder`, which is made afresh.
void keep_compiled_objects(os::Launch& link, const fs::path& folder);

// GCC puts all that it compiles in one section, which could only move as a whole. This has a launch
// give each function its own, as LLVM does unasked. False if there is no need.
bool split_into_functions(os::Launch& link);

// After such a launch: takes the compiler's plugin out of the link, and puts those objects in place
// of their sources. False if nothing was compiled.
bool use_compiled_objects(workspace::LinkerRun& link, const fs::path& folder);

}  // namespace perfgate::workload
