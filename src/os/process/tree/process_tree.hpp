#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

// What the kernel tells of processes that are still running.
namespace perfgate::os {

std::vector<pid_t> descendants_of(pid_t root);

bool is_a_shell(pid_t pid);

// Its words, with spaces between.
std::string command_of(pid_t pid);
// When it started, in the kernel's ticks. Empty if it has ended.
std::string start_time_of(pid_t pid);

// The size that follows `label` in one of its files under /proc. 0 if it is gone.
double bytes_in(pid_t pid, std::string_view file, std::string_view label);

// Whether any thread below `root` is running, or waiting for a core.
bool is_busy_below(pid_t root);

// So far, of all below `root`, with those that have ended.
double cpu_seconds_below(pid_t root);

}  // namespace perfgate::os
