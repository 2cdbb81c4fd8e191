#pragma once

#include <array>
#include <cstdint>

// What passes between the gate and its launcher, over a sequenced-packet socket.
namespace perfgate::os::protocol {

// The launcher's command line. The program's own arguments follow, starting with its name.
enum Argument {
  socket = 1,
  timeout_microseconds,
  watch,              // The number of an os::Watching.
  marked_descriptor,  // If not 0, the writes to this are watched, and no file.
  follow,             // Whether to report on the commands that shells start.
  core,               // To stay on; -1 for any.
  turn_microseconds,  // How long a turn on it lasts; 0 for the kernel's own.
  directory,
  program,
  first_of_program
};

// As the first argument, makes the launcher one rank of a parallel job. It then ends with a line on
// standard error: this marker, wall seconds, CPU seconds, peak KiB, and 0 or 1 each for whether it
// timed out and whether srun offered it PMI.
inline constexpr const char* rank_marker = "--perfgate-rank";

enum class Ending : std::int32_t { by_itself, timed_out, stopped, no_directory, cannot_execute };

// What a followed process did.
struct Event {
  enum class Kind : std::int32_t { forked, executed, met_a_closed_pipe, ended };

  Kind kind;
  std::int32_t pid;
  std::int32_t number;            // Its parent if it was forked, or its status if it ended.
  std::array<char, 20> name;      // After it executed a program, as is the next.
  std::array<char, 224> command;  // The start of its words, each ended by a zero.
};

// The processes that outlived the program, or its kill.
struct Leftovers {
  std::int64_t killed;
  std::array<std::int32_t, 32> survivors;  // The ids of those that could not be killed, then zeros.
};

// Of the program.
struct FirstThread {
  std::int64_t running_nanoseconds;
  std::int64_t queued_nanoseconds;
};

// The launcher's last message. One of a single byte carries the descriptor of a file watch.
struct Report {
  Ending ending;
  std::int32_t status;  // From wait4, or errno where the program did not start.
  std::int64_t wall_nanoseconds;
  std::int64_t cpu_microseconds;
  std::int64_t peak_kibibytes;
  std::int64_t blocks;  // Voluntary context switches.
  FirstThread first_thread;
  Leftovers left;
};

}  // namespace perfgate::os::protocol
