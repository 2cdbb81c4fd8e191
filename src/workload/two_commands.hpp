#pragma once

#include "config/kind.hpp"

namespace perfgate::workload {

// A benchmark whose sides are two commands, for sites that have no tree. They are timed from
// outside, or if there is a `format`, read in that.
config::AnyKind two_commands(const Sides<Command>& commands, const Command& prepare,
                             const std::string& format);

}  // namespace perfgate::workload
