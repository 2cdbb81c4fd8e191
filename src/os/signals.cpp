#include "os/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstring>

#include "util/error.hpp"

namespace perfgate::os {
namespace {

std::atomic<int> caught_signal = 0;

void remember(int signal) {
  caught_signal = signal;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = remember;  // Without SA_RESTART, so that a blocking call returns.
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup
  // A closed standard output must not cost the report files.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ,
              SIG_IGN);  // So that a write past a size limit is an error that we can report.
  // Inherited as "ignore", this would make the kernel discard children's exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
}

bool interrupted() {
  return caught_signal != 0;
}

void throw_if_interrupted() {
  if (!interrupted()) return;
  throw Interrupted(
      {"interrupted by " + signal_name(caught_signal), "run it again; finished builds are kept"});
}

std::string signal_name(int signal) {
  const char* const name = sigabbrev_np(signal);
  return name == nullptr ? "signal " + std::to_string(signal) : std::string("SIG") + name;
}

}  // namespace perfgate::os
