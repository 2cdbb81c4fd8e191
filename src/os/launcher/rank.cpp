#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "os/launcher/parts.hpp"
#include "os/launcher/protocol.hpp"

namespace perfgate::os {
namespace {

// PMI_RANK, PMIX_RANK and the like are how an MPI library finds the other ranks.
bool has_pmi() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::strncmp(*variable, "PMI", 3) == 0) return true;
  }
  return false;
}

}  // namespace

int run_as_rank(char** argv) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::int64_t start = nanoseconds_now();
  const pid_t pid = fork();
  if (pid <= 0) {
    if (pid == 0) execvp(argv[1], argv + 1);
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", argv[1], std::strerror(errno));
    return 127;
  }
  kill_on(std::array{SIGALRM}, pid);
  set_alarm(argv[0]);

  int status = SIGKILL;  // It stays so if the program cannot be killed.
  rusage usage{};
  while (wait4(pid, &status, 0, &usage) < 0 && errno == EINTR && !has_outlived_its_kill()) {
  }
  const int timed_out = stop_signal() != 0 ? 1 : 0;
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  // Slurm may kill a cancelled step's command before this. A report would blame the command.
  if (code == 128 + SIGKILL && timed_out == 0) sleep(1);
  dprintf(STDERR_FILENO, "\n%s %.9f %.6f %ld %d %d %d %d\n", protocol::rank_marker,
          static_cast<double>(nanoseconds_now() - start) / 1e9,
          static_cast<double>(cpu_microseconds(usage)) / 1e6, usage.ru_maxrss, timed_out,
          has_pmi() ? 1 : 0, std::getenv("PMI_RANK") != nullptr ? 1 : 0,
          std::getenv("PMIX_RANK") != nullptr ? 1 : 0);
  std::signal(SIGALRM, SIG_IGN);
  for (const int survivor : kill_what_is_left(pid).survivors) {
    if (survivor != 0)
      dprintf(STDERR_FILENO, "process %d cannot be killed, and is left running\n", survivor);
  }
  return code;
}

}  // namespace perfgate::os
