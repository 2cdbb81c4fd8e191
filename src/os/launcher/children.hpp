#pragma once

#include <sys/types.h>

#include <cstdint>

namespace perfgate::os {

// Kills the process group, and every child that this subreaper has. Returns how many there were.
std::int64_t kill_what_is_left(pid_t group);

}  // namespace perfgate::os
