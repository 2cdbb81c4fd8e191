#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

#include "os/process/supervisor.hpp"
#include "util/stopwatch.hpp"

namespace perfgate::os {

// Lets programs that run at once measure one at a time, in short turns.
//
// A program writes a line to the pipe `ask` in its folder, and waits for a byte from the pipe `go`.
// The line is "turn" and what /proc/thread-self links to, or "done" after a benchmark's last turn.
// Nothing is answered while any program is at work, so a turn has the machine to itself. Once all
// are done, all go on together.
//
// A program with a mark needs no pipes. Each time that it writes the mark, it asks for a turn.
class Umpire {
 public:
  // Makes the pipes. Every launch must have `turns`.
  explicit Umpire(std::span<const Launch> launches);

  [[nodiscard]] std::vector<int> descriptors() const;
  // Answers whatever can be answered. There is a place for each launch.
  void serve(std::span<std::optional<Supervisor>> supervisors);

  [[nodiscard]] TurnsTaken taken_by(std::size_t launch) const { return players_[launch].taken; }

 private:
  enum class State { at_work, in_its_turn, wants_a_turn, done, ended };

  struct Player {
    Descriptor ask;
    Descriptor go;
    MarkWatch* marks = nullptr;
    pid_t launcher = 0;
    State state = State::at_work;
    bool has_worked = false;  // Since it was last seen to be quiet.
    pid_t process = 0;        // These two asked for the turn.
    pid_t thread = 0;
    Stopwatch turn;
    double turn_seconds = 0;  // Of its last turn in this benchmark.
    double cpu_after_it = 0;
    std::vector<double> background;  // As in TurnsTaken, for each such turn.
    TurnsTaken taken;
  };

  static void listen_to(Player& player);
  static void end_its_turn(Player& player, State next);
  static void sum_up(Player& player);
  static void note_background(Player& player);
  void give_a_turn(Player& player) const;
  void let_all_go_on();

  std::vector<Player> players_;
  int core_;
  std::size_t leader_ = 0;  // Who has the first turn. That passes on with each benchmark.
};

}  // namespace perfgate::os
