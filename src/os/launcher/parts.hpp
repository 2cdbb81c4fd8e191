#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <span>

#include "os/launcher/protocol.hpp"
#include "os/launcher/watching.hpp"

// The pieces of the launcher. Private to this folder.
namespace perfgate::os {

inline std::int64_t nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000LL + now.tv_nsec;
}

inline std::int64_t cpu_microseconds(const rusage& usage) {
  timeval total{};
  timeradd(&usage.ru_utime, &usage.ru_stime, &total);
  return total.tv_sec * 1'000'000LL + total.tv_usec;
}

// Raises SIGALRM after the microseconds that a command-line argument gives.
inline void set_alarm(const char* argument) {
  const long long timeout = std::strtoll(argument, nullptr, 10);
  const itimerval timer{.it_value = {timeout / 1'000'000, timeout % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

inline std::array<char, 40> path_in_proc(pid_t pid, const char* file) {
  std::array<char, 40> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/%s", pid, file);
  return path;
}

template <std::size_t size>
void read_from_proc(pid_t pid, const char* name, std::array<char, size>& text) {
  const int file = open(path_in_proc(pid, name).data(), O_RDONLY);
  if (read(file, text.data(), size - 1) < 0) text[0] = '\0';
  close(file);
}

// From now on, each of `signals` kills the program and its group. SIGALRM must be one of them.
void kill_on(std::span<const int> signals, pid_t program);
// The first of those signals to come; 0 if none has.
int stop_signal();
// Whether to give up waiting for the program, as it cannot be killed.
bool has_outlived_its_kill();

// Kills the process group, and every child that this subreaper has.
protocol::Leftovers kill_what_is_left(pid_t group);

// False on an old kernel, or where something else, such as a container, is watching already.
bool can_watch_files();

// Makes this process and its descendants report each file that they open or execute, or else each
// write to a marked descriptor, and sends the descriptor for those reports over `socket`. False
// where the kernel refuses. Makes only system calls, so it is safe after vfork.
bool offer_watch(int socket, Watching watching, int marked_descriptor);

// Follows shells with ptrace, and sends an Event over `socket` for what they and their own children
// do. Call it with what wait4 says of any process but the program's end; it lets that process go
// on.
void follow(pid_t pid, int status, pid_t program, int socket);

// The launcher as one rank of a parallel job. `argv` has the timeout in microseconds, then the
// program and its arguments. Returns the status to exit with.
//
// The program keeps every descriptor, since one of them may be MPI's line to srun.
int run_as_rank(char** argv);

}  // namespace perfgate::os
