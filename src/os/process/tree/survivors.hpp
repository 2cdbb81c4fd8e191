#pragma once

#include <sys/types.h>

#include <string>

// Processes that outlived their launch and cannot be killed, as under sudo.
namespace perfgate::os {

void note_survivor(pid_t pid);

// A sentence that names each one that still runs, and all below it, and says how to end them.
// Empty if there is none.
std::string describe_survivors();

}  // namespace perfgate::os
