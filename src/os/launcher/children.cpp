#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "os/launcher/parts.hpp"

namespace perfgate::os {
namespace {

// Time enough for a killed program to give back its memory.
constexpr int seconds_to_die = 2;

volatile pid_t program_pid = 0;
volatile std::sig_atomic_t first_signal = 0;
volatile std::sig_atomic_t is_overdue = 0;

void stop_program(int signal) {
  if (first_signal == 0) {
    first_signal = signal;
    // The alarm repeats, as one that came just before a wait would not end that wait.
    const itimerval timer{.it_interval = {0, 100'000}, .it_value = {seconds_to_die, 0}};
    setitimer(ITIMER_REAL, &timer, nullptr);
  } else if (signal == SIGALRM) {
    is_overdue = 1;
  }
  kill(-program_pid, SIGKILL);
  kill(program_pid, SIGKILL);
}

template <class Visit>
void for_each_child(Visit visit) {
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
    visit(static_cast<pid_t>(pid));
  }
}

}  // namespace

void kill_on(std::span<const int> signals, pid_t program) {
  program_pid = program;
  struct sigaction action {};
  action.sa_handler = stop_program;  // Without SA_RESTART, so that a wait returns.
  sigfillset(&action.sa_mask);
  for (const int signal : signals) sigaction(signal, &action, nullptr);
}

int stop_signal() {
  return first_signal;
}

bool has_outlived_its_kill() {
  return is_overdue != 0;
}

// Killing a child hands its own children to us, so go round until none is left. One that cannot
// be killed (it is another user's, or stuck in the kernel) is given up on after a second.
protocol::Leftovers kill_what_is_left(pid_t group) {
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  const std::int64_t give_up = nanoseconds_now() + 1'000'000'000;
  protocol::Leftovers left{};
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) {
      ++left.killed;
      continue;
    }
    if (nanoseconds_now() > give_up) {
      std::size_t count = 0;
      for_each_child([&](pid_t child) {
        if (count < left.survivors.size()) left.survivors[count++] = child;
      });
      break;
    }
    kill(-group, SIGKILL);
    for_each_child([](pid_t child) { kill(child, SIGKILL); });
    usleep(500);
  }
  return left;
}

}  // namespace perfgate::os
