// The launcher: a tiny static program that starts one command, times it and cleans up after it.
//
// A child's peak memory starts from that of the process which forked it, and forking a large
// process costs time, so the gate cannot be a benchmark's parent. The launcher also adopts every
// orphan below it, so nothing that a command starts survives the command, or the gate.

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "os/launcher/parts.hpp"
#include "os/launcher/protocol.hpp"

namespace {

namespace protocol = perfgate::os::protocol;
using perfgate::os::nanoseconds_now;
using perfgate::os::Watching;
using protocol::Ending;

constexpr int gate_socket = 3;
constexpr std::array stop_signals{SIGTERM, SIGINT, SIGHUP, SIGALRM};

volatile int start_error = 0;  // Written by the child, which shares this memory until exec.

void keep_only_the_socket(int socket) {
  dup2(socket, gate_socket);
  fcntl(gate_socket, F_SETFD, FD_CLOEXEC);
  syscall(SYS_close_range, gate_socket + 1, ~0U, 0);
}

// True unless the gate is gone already. From here on its death stops the program.
bool follow_the_gate() {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  pollfd gate{.fd = gate_socket, .events = 0, .revents = 0};
  return poll(&gate, 1, 0) == 0;
}

// Everything that the program starts inherits both settings. Kernels before 6.12 ignore the slice.
void take_turns_on(long core, long turn_microseconds) {
  if (core < 0) return;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);

  struct {  // The kernel's sched_attr, which older C libraries lack.
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t runtime, deadline, period;
  } attributes{};
  if (turn_microseconds == 0 ||
      syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
    return;
  attributes.runtime = turn_microseconds * 1000 / 2;  // So that it is used up at each waking.
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// The kernel ends a turn only at its tick, or when something wakes on that core. So the launcher
// does. Two launchers share the core, and wake at the same instants.
void wake_every(long microseconds) {
  if (microseconds == 0) return;
  std::signal(SIGURG, [](int) {});
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGURG;
  const timespec period{.tv_sec = 0, .tv_nsec = microseconds * 1000};
  const itimerspec times{.it_interval = period, .it_value = period};
  int timer = 0;
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0)
    syscall(SYS_timer_settime, timer, TIMER_ABSTIME, &times, nullptr);
}

void block_stop_signals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : stop_signals) sigaddset(&signals, signal);
  sigprocmask(how, &signals, nullptr);
}

[[noreturn]] void become_program(char** argv, Watching watching, bool can_watch) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  block_stop_signals(SIG_UNBLOCK);
  // Only the watch can tell whether being followed hinders the program.
  const bool is_watched =
      can_watch &&
      perfgate::os::offer_watch(gate_socket, watching, argv[protocol::marked_descriptor][0] - '0');
  const bool may_follow = watching == Watching::nothing || is_watched;
  if (may_follow && argv[protocol::follow][0] == '1') ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
  execv(argv[protocol::program], argv + protocol::first_of_program);
  start_error = errno;
  _exit(127);
}

// All zero if the kernel does not say.
protocol::FirstThread first_thread_of(pid_t pid) {
  std::array<char, 80> text{};
  perfgate::os::read_from_proc(pid, "schedstat", text);
  char* rest = nullptr;
  const std::int64_t running = std::strtoll(text.data(), &rest, 10);
  return {running, std::strtoll(rest, nullptr, 10)};
}

protocol::Report launch(char** argv) {
  if (chdir(argv[protocol::directory]) != 0) return {Ending::no_directory, errno};
  const auto watching = static_cast<Watching>(argv[protocol::watch][0] - '0');
  const bool can_watch =
      (watching != Watching::nothing || argv[protocol::marked_descriptor][0] != '0') &&
      perfgate::os::can_watch_files();

  const std::int64_t start = nanoseconds_now();
  // vfork copies nothing, and the child makes only system calls before exec.
  const pid_t pid = vfork();
  if (pid == 0) become_program(argv, watching, can_watch);  // NOLINT(clang-analyzer-unix.Vfork)
  if (pid < 0) return {Ending::cannot_execute, errno};
  perfgate::os::kill_on(stop_signals, pid);
  perfgate::os::set_alarm(argv[protocol::timeout_microseconds]);
  block_stop_signals(SIG_UNBLOCK);
  wake_every(std::strtol(argv[protocol::turn_microseconds], nullptr, 10));

  int status = 0;
  rusage usage{};
  const bool follows = argv[protocol::follow][0] == '1';
  std::int64_t end = 0;
  protocol::FirstThread first_thread{};
  while (end == 0) {
    // What /proc has on a process goes once it is reaped.
    siginfo_t next{};
    waitid(P_ALL, 0, &next, WEXITED | WNOWAIT | __WALL);
    const bool has_ended = next.si_pid == pid && next.si_code != CLD_TRAPPED;
    if (has_ended || perfgate::os::has_outlived_its_kill()) end = nanoseconds_now();
    if (has_ended) first_thread = first_thread_of(pid);
    if (next.si_pid == 0 || wait4(next.si_pid, &status, __WALL, &usage) < 0) continue;
    if (next.si_pid == pid && !WIFSTOPPED(status)) {
      if (end == 0) end = nanoseconds_now();  // It was killed in a stop.
    } else if (follows) {
      perfgate::os::follow(next.si_pid, status, pid, gate_socket);
    }
  }
  block_stop_signals(SIG_BLOCK);
  if (start_error != 0) return {Ending::cannot_execute, start_error};

  Ending ending = Ending::by_itself;
  if (const int signal = perfgate::os::stop_signal(); signal != 0)
    ending = signal == SIGALRM ? Ending::timed_out : Ending::stopped;
  return {.ending = ending,
          .status = status,
          .wall_nanoseconds = end - start,
          .cpu_microseconds = perfgate::os::cpu_microseconds(usage),
          .peak_kibibytes = usage.ru_maxrss,
          .blocks = usage.ru_nvcsw,
          .first_thread = first_thread,
          .left = perfgate::os::kill_what_is_left(pid)};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 3 && std::strcmp(argv[1], protocol::rank_marker) == 0)
    return perfgate::os::run_as_rank(argv + 2);
  if (argc <= protocol::first_of_program) return EXIT_FAILURE;
  block_stop_signals(SIG_BLOCK);
  const auto number = [&](protocol::Argument index) {
    return std::strtol(argv[index], nullptr, 10);
  };
  keep_only_the_socket(static_cast<int>(number(protocol::socket)));
  if (!follow_the_gate()) return EXIT_FAILURE;
  setsid();  // With no terminal, a command that prompts fails rather than waits.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "perfgate-launch");
  for (const int ignored_by_the_gate : {SIGPIPE, SIGXFSZ})
    std::signal(ignored_by_the_gate, SIG_DFL);

  take_turns_on(number(protocol::core), number(protocol::turn_microseconds));

  const protocol::Report report = launch(argv);
  return send(gate_socket, &report, sizeof report, MSG_NOSIGNAL) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
