#include "os/process/turns/umpire.hpp"

#include <fcntl.h>
#include <re2/re2.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "os/process/tree/process_tree.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::os {
namespace {

// Open at both ends, so that neither opening nor closing it ever waits or signals.
Descriptor make_named_pipe(const fs::path& file) {
  fs::create_directories(file.parent_path());
  fs::remove(file);
  mkfifo(file.c_str(), 0600);
  Descriptor pipe(open(file.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!pipe) {
    throw Error("cannot make the pipe " + quote(file.string()) + ": " + system_error_text(),
                R"(give a --cache-dir on a local disk, or set schedule = "interleaved")");
  }
  return pipe;
}

// A compiler or a collector may still be busy with what the last turn left.
void wait_until_quiet(pid_t launcher) {
  constexpr double most_seconds = 0.05;
  for (const Stopwatch waiting; waiting.seconds() < most_seconds && is_busy_below(launcher);)
    usleep(200);
}

// Cores differ in speed from moment to moment, so every turn starts on the same one. The thread is
// held there only while it is woken, as a longer hold would pass to the threads that it starts.
void wake_on(int core, pid_t thread, const std::function<void()>& wake) {
  cpu_set_t ours;
  cpu_set_t theirs;
  const bool can_choose = core >= 0 && thread > 0 &&
                          sched_getaffinity(0, sizeof ours, &ours) == 0 &&
                          sched_getaffinity(thread, sizeof theirs, &theirs) == 0 &&
                          CPU_COUNT(&ours) > 1 && CPU_ISSET(core, &theirs);
  if (can_choose) {
    cpu_set_t cores = ours;
    CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(thread, sizeof cores, &cores);
  }
  wake();
  if (can_choose) {
    sched_setaffinity(thread, sizeof theirs, &theirs);
    sched_setaffinity(0, sizeof ours, &ours);
  }
}

}  // namespace

Umpire::Umpire(std::span<const Launch> launches)
    : players_(launches.size()), core_(launches.front().turns->core) {
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (launches[i].turns->mark.descriptor > 0) continue;
    players_[i].ask = make_named_pipe(launches[i].turns->folder / "ask");
    players_[i].go = make_named_pipe(launches[i].turns->folder / "go");
  }
}

std::vector<int> Umpire::descriptors() const {
  std::vector<int> all;
  all.reserve(players_.size());
  for (const Player& player : players_) all.push_back(player.ask.get());
  return all;
}

void Umpire::end_its_turn(Player& player, State next) {
  player.has_worked = player.has_worked || player.state != State::wants_a_turn;
  if (std::exchange(player.state, next) != State::in_its_turn) return;
  player.turn_seconds = player.turn.seconds();
  player.cpu_after_it = cpu_seconds_below(player.launcher);
}

void Umpire::listen_to(Player& player) {
  if (player.marks != nullptr && player.marks->held_thread() != 0) {
    player.thread = player.marks->held_thread();
    end_its_turn(player, State::wants_a_turn);
  }
  if (!player.ask) return;
  static const RE2 turn(R"(turn (\d+)/task/(\d+)\n)");
  std::array<char, 256> line{};
  const ssize_t size = read(player.ask.get(), line.data(), line.size());
  if (size <= 0) return;
  const pid_t known = player.process;
  const bool asks = RE2::FullMatch({line.data(), static_cast<std::size_t>(size)}, turn,
                                   &player.process, &player.thread);
  end_its_turn(player, asks ? State::wants_a_turn : State::done);
  // In a namespace of its own, its ids would be those of strangers here.
  if (player.process != known &&
      std::ranges::count(descendants_of(player.launcher), player.process) == 0)
    player.process = player.thread = 0;
  if (!fs::exists(fs::path("/proc") / std::to_string(player.process) / "task" /
                  std::to_string(player.thread)))
    player.thread = 0;
}

void Umpire::note_background(Player& player) {
  if (player.turn_seconds == 0) return;
  player.background.push_back((cpu_seconds_below(player.launcher) - player.cpu_after_it) /
                              std::exchange(player.turn_seconds, 0));
}

void Umpire::give_a_turn(Player& player) const {
  note_background(player);
  ++player.taken.turns;
  player.state = State::in_its_turn;
  wake_on(core_, player.thread, [&] {
    if (player.marks != nullptr) return player.marks->release();
    write_all(player.go.get(), "\n");
  });
  player.turn = Stopwatch();
}

// A compiler's burst follows one turn or two. Work that never rests follows most.
void Umpire::sum_up(Player& player) {
  auto shares = std::exchange(player.background, {});
  if (shares.empty()) return;
  std::ranges::sort(shares);
  player.taken.background = std::max(player.taken.background, shares[(shares.size() - 1) / 2]);
  ++player.taken.benchmarks;
}

void Umpire::let_all_go_on() {
  ++leader_;
  for (Player& player : players_) {
    if (player.state != State::done) continue;
    note_background(player);
    sum_up(player);
    player.state = State::at_work;
    write_all(player.go.get(), "\n");
  }
}

void Umpire::serve(std::span<std::optional<Supervisor>> supervisors) {
  for (std::size_t i = 0; i < players_.size(); ++i) {
    std::optional<Supervisor>& supervisor = supervisors[i];
    Player& player = players_[i];
    if (supervisor) {
      player.launcher = supervisor->launcher();
      player.marks = supervisor->marks();
    }
    listen_to(player);
    if (supervisor && !supervisor->has_ended()) continue;
    player.state = State::ended;
    if (player.marks == nullptr) continue;
    sum_up(player);
    player.taken.benchmarks = player.taken.turns;
  }
  Player* next = nullptr;
  const auto turns_had = [](const Player& player) {
    return player.background.size() + (player.turn_seconds > 0 ? 1 : 0);
  };
  for (std::size_t i = 0; i < players_.size(); ++i) {
    Player& player = players_[(leader_ + i) % players_.size()];
    if (player.state == State::at_work || player.state == State::in_its_turn) return;
    if (player.state == State::wants_a_turn &&
        (next == nullptr || turns_had(player) < turns_had(*next)))
      next = &player;
  }
  if (next == nullptr) return let_all_go_on();
  for (Player& player : players_) {
    if (std::exchange(player.has_worked, false) && player.state != State::ended)
      wait_until_quiet(player.launcher);
  }
  give_a_turn(*next);
}

}  // namespace perfgate::os
