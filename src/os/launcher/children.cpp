#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "os/launcher/parts.hpp"

namespace perfgate::os {
namespace {

void kill_adopted_children() {
  std::array<char, 4096> list{};
  const int file = open("/proc/thread-self/children", O_RDONLY);
  if (file < 0) return;
  const ssize_t size = read(file, list.data(), list.size() - 1);
  close(file);
  if (size <= 0) return;
  // Each whole id has a space after it.
  for (char* next = list.data();;) {
    const long pid = std::strtol(next, &next, 10);
    if (pid <= 0 || *next != ' ') return;
    kill(static_cast<pid_t>(pid), SIGKILL);
  }
}

}  // namespace

// Killing a child hands its own children to us, so go round until none is left. One that cannot
// be killed (it is another user's, or stuck in the kernel) is given up on after a second.
std::int64_t kill_what_is_left(pid_t group) {
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  const std::int64_t give_up = nanoseconds_now() + 1'000'000'000;
  std::int64_t killed = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) {
      ++killed;
      continue;
    }
    if (nanoseconds_now() > give_up) break;
    kill(-group, SIGKILL);
    kill_adopted_children();
    usleep(500);
  }
  return killed;
}

}  // namespace perfgate::os
