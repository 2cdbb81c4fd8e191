#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "os/launcher/parts.hpp"
#include "os/launcher/protocol.hpp"

namespace perfgate::os {
namespace {

using protocol::Event;

// Any other program answers for its own children.
bool only_starts_others(pid_t pid, const Event& event) {
  constexpr std::array<std::string_view, 24> starters{
      "make",    "gmake",   "find", "flock",   "sh",      "dash",    "bash",  "ash",
      "zsh",     "ksh",     "mksh", "busybox", "env",     "nice",    "time",  "xargs",
      "timeout", "taskset", "chrt", "stdbuf",  "setarch", "numactl", "nohup", "ionice"};
  std::array<char, 512> program{};
  if (readlink(path_in_proc(pid, "exe").data(), program.data(), program.size() - 1) <= 0)
    return false;
  const std::string_view name = std::strrchr(program.data(), '/') + 1;
  if (name != "node") return std::ranges::count(starters, name) > 0;
  const std::size_t first_word = std::strlen(event.command.data());
  const std::string_view script =
      event.command.data() + std::min(first_word + 1, event.command.size() - 1);
  return script.ends_with("/npm") || script.ends_with("/pnpm") || script.ends_with("/yarn");
}

pid_t parent_of(pid_t pid) {
  std::array<char, 128> status{};
  read_from_proc(pid, "stat", status);
  const char* const end_of_name = std::strrchr(status.data(), ')');
  return end_of_name == nullptr ? 0 : static_cast<pid_t>(std::strtol(end_of_name + 4, nullptr, 10));
}

void tell(int socket, const Event& event) {
  send(socket, &event, sizeof event, MSG_NOSIGNAL);
}

// False if the process is followed no further.
bool meet_program(pid_t pid, pid_t program, int socket) {
  Event event{Event::Kind::executed, pid};
  read_from_proc(pid, "comm", event.name);
  read_from_proc(pid, "cmdline", event.command);
  const bool starts_others = only_starts_others(pid, event);
  if (pid == program && !starts_others) return false;
  const long forks = starts_others ? PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK : 0;
  ptrace(PTRACE_SETOPTIONS, pid, nullptr, PTRACE_O_TRACEEXEC | forks);
  tell(socket, event);
  return true;
}

}  // namespace

void follow(pid_t pid, int status, pid_t program, int socket) {
  if (!WIFSTOPPED(status)) return tell(socket, {Event::Kind::ended, pid, status});

  static bool has_met_the_program = false;  // Its first stop is a plain SIGTRAP.
  const int event = status >> 16;
  long signal = event == 0 ? WSTOPSIG(status) : 0;
  siginfo_t sender{};
  if (event == PTRACE_EVENT_EXEC || !has_met_the_program) {
    has_met_the_program = true;
    signal = 0;
    if (!meet_program(pid, program, socket)) {
      ptrace(PTRACE_DETACH, pid, nullptr, 0);
      return;
    }
  } else if (signal == SIGSTOP && ptrace(PTRACE_GETSIGINFO, pid, nullptr, &sender) == 0 &&
             sender.si_pid == 0) {
    signal = 0;  // The kernel stops each new child for its tracer.
    tell(socket, {Event::Kind::forked, pid, parent_of(pid)});
  } else if (signal == SIGPIPE) {
    tell(socket, {Event::Kind::met_a_closed_pipe, pid});
  }
  ptrace(PTRACE_CONT, pid, nullptr, signal);
}

}  // namespace perfgate::os
