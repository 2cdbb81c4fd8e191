#pragma once

#include "util/files.hpp"

namespace perfgate::workload {

// Rewrites the file in which a runtime names its compiled code for perf, if there is one.
// A runtime reuses the memory of code that it has dropped, and perf may then take either name. The
// later one is that of the code that was hot in the end.
void drop_replaced_names(const fs::path& map);

}  // namespace perfgate::workload
