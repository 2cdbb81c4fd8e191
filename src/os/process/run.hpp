#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/process/file_watch.hpp"
#include "os/process/inner_commands.hpp"
#include "util/files.hpp"
#include "util/shell/command.hpp"

namespace perfgate::os {

enum class Stream { output, errors };

// What a program cost.
struct Usage {
  double wall_seconds = 0;
  double cpu_seconds = 0;  // With the descendants that it waited for.
  double peak_bytes = 0;   // Of its largest single process.
  double blocks = 0;       // How often it gave up the CPU by itself; exiting counts once.
  double tree_bytes = 0;  // Of all its processes at once, if that was sampled; at least peak_bytes.
  // For which its first thread had a core, and waited for one.
  double running_seconds = 0;
  double queued_seconds = 0;

  [[nodiscard]] bool was_parallel() const { return cpu_seconds > 1.03 * wall_seconds + 0.0005; }
};

struct Service;

// What a program writes between two measurements, if it cannot ask for a turn.
struct Mark {
  int descriptor = 0;        // From 1 to 9, or 0 for no mark.
  const char* pattern = "";  // A regular expression, for a part of one write.
};

// For a program that measures only when it is given a turn. turns/umpire.hpp says how it asks.
struct Turns {
  fs::path folder;  // Of its pipes, if it has no mark.
  Mark mark;
  int core = -1;  // On which every turn starts; -1 for any.
};

struct TurnsTaken {
  std::size_t turns = 0;
  std::size_t benchmarks = 0;  // That had any.
  // The CPU time that it used while it waited, as a share of the turn before. This is for a typical
  // turn, in the benchmark where it was highest.
  double background = 0;
};

struct Launch {
  std::vector<std::string> arguments;  // The first is looked up on the PATH of `environment`.
  fs::path directory;
  Environment environment;
  fs::path input = "/dev/null";
  double timeout = 60;
  std::vector<int> good_statuses{0};
  std::optional<std::size_t> most_output;  // Bytes of standard output, past which it is stopped.
  Watching watching = Watching::nothing;
  ExecutionWatch executions;   // Only while its files are watched.
  bool follow_shells = false;  // With ptrace, where the system allows it.
  bool sample_memory = false;
  bool despite_interrupts = false;  // For what must not be left half done, and for cleaning up.
  // -1 leaves it free. Programs that are held to one core take turns on it, children and all.
  int core = -1;
  double turn_seconds = 0;     // On that core. 0 is the kernel's own choice, a few milliseconds.
  std::optional<Turns> turns;  // Then all that run at once with it have them too.
  std::function<void(Stream, std::string_view)> on_output;
  std::function<void()> on_tick;     // Several times a second, while the program runs.
  std::shared_ptr<Service> service;  // Such a launch runs beside no other.
};

// A server that is started for one launch, and stopped after it.
struct Service {
  Launch server;  // It is watched as that launch is, and has no timeout of its own.
  int port = 0;
  std::optional<Launch> probe;  // Succeeds once it is ready. By default the port is tried.
  double seconds_to_get_ready = 0;
  std::vector<Launch> warm_up;
};

struct ServiceOutcome {
  std::string fix;  // Set if the launch's failure is the service's. Its tail is then the log.
  double cpu_seconds = 0;  // While the launch ran.
  double peak_bytes = 0;   // The sum of its processes' own peaks.
  int port = 0;
  std::string log;  // As Finished::last_lines.
  std::optional<FileUse> file_use;
};

struct Finished {
  // How it failed, to follow the program's name: "exited with status 3". Empty on success.
  std::optional<std::string> failure;
  bool timed_out = false;
  bool printed_too_much = false;
  bool crashed = false;  // By a signal that a program brings on itself, such as SIGSEGV.
  Usage usage;
  TurnsTaken turns;
  bool left_processes = false;
  std::string tail;                 // The last few KiB of both streams, with no secret masked.
  std::optional<FileUse> file_use;  // Empty unless asked for and allowed by the kernel.
  std::string first_errors;         // The first 64 KiB of standard error.
  std::size_t output_bytes = 0;
  std::size_t error_bytes = 0;
  std::size_t inner_commands = 0;  // How many its shells started, if they were followed.
  std::vector<InnerFailure> inner_failures;
  std::optional<ServiceOutcome> service;

  // The last lines of output, masked, printable and indented, each after a newline.
  [[nodiscard]] std::string last_lines(std::size_t count) const;
};

// Where the launch's program is. Looking it up here keeps the search out of the timed interval.
std::optional<fs::path> find_program(const Launch& launch);

// Runs a program through the launcher. However it ends, every process that it started and that can
// be killed is gone when this returns, and tree/survivors.hpp knows of the others. Throws
// Interrupted if a signal asks the gate to stop, or if the program had to be stopped and a process
// of it runs on.
Finished run(const Launch& launch);

// The same for programs that run at once. They start in this order.
std::vector<Finished> run_together(std::span<const Launch> launches);

Environment inherited_environment();

}  // namespace perfgate::os
