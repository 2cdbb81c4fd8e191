#pragma once

#include <string>

#include "config/table.hpp"

// A platform is an OS, an architecture, or both: "linux", "aarch64", "linux-x86_64". Private to
// this folder.
namespace perfgate::config {

// Fails at `place` if the name is unknown, as a misspelt one would skip benchmarks for ever.
bool is_this_platform(const std::string& name, const Value& place);

// `only_on`: any of some platforms, or a table in which `os` and `arch` must both hold.
bool includes_this_platform(const Value& only_on);

}  // namespace perfgate::config
