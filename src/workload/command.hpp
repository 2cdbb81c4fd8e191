#pragma once

#include "config/kind.hpp"

namespace perfgate::workload {

// The kind of benchmark that --run gives. With no `format`, it is timed from outside.
config::AnyKind plain_command(Command command, const std::string& format);

}  // namespace perfgate::workload
