#pragma once

#include <poll.h>

#include <array>
#include <limits>
#include <optional>
#include <span>
#include <string>

#include "os/launcher/protocol.hpp"
#include "os/process/run.hpp"
#include "os/process/tree/tree_memory.hpp"
#include "os/process/turns/mark_watch.hpp"
#include "util/error.hpp"

namespace perfgate::os {

// One running launcher. The destructor stops it, and with it all that the program started.
class Supervisor {
 public:
  static constexpr std::size_t channel_count = 4;

  Supervisor(const Launch& launch, const fs::path& program, const Descriptor& input);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // What to poll, with -1 for a channel to leave alone; serve() takes the answers in this order.
  [[nodiscard]] std::array<int, channel_count> descriptors() const;
  void serve(std::span<const pollfd> events);

  // How long the next poll may last.
  [[nodiscard]] int milliseconds_of_patience() const;
  [[nodiscard]] bool has_ended() const { return !socket_; }
  [[nodiscard]] pid_t launcher() const { return pid_; }
  // Null if it has no mark, or that cannot be watched for.
  [[nodiscard]] MarkWatch* marks() { return marks_ ? &*marks_ : nullptr; }
  // Set if the program had to be stopped, and a process of it could not be killed.
  [[nodiscard]] std::optional<Problem> failed_stop() const;
  // Has the launcher kill the program. It ends within seconds, even if that cannot be done.
  void stop() const;
  Finished finish();

 private:
  [[nodiscard]] bool has_printed_too_much() const;
  [[nodiscard]] bool has_survivors() const { return report_ && report_->left.survivors[0] != 0; }
  void receive();
  // Reads what the pipe holds now, and no more than it can hold.
  std::size_t drain(Stream stream);

  const Launch& launch_;
  pid_t pid_ = 0;
  Descriptor output_;
  Descriptor errors_;
  Descriptor socket_;
  std::optional<FileWatch> watch_;
  std::optional<MarkWatch> marks_;  // In its place.
  bool watch_ended_ = false;
  // Waking the gate for every small write would slow the writer. So while output trickles, its
  // pipes are left out of one short poll, to let it gather.
  bool trickling_ = false;
  std::optional<protocol::Report> report_;
  InnerCommands inner_;
  std::optional<TreeMemory> memory_;
  Finished finished_;  // What it has printed so far.
};

// Why the program cannot be started, if it cannot.
std::optional<std::string> start(const Launch& launch, std::optional<Supervisor>& supervisor);

// Waits for one event or a tick, and for at most `patience` milliseconds. Input on one of
// `others` is an event too, and is left unread. False once every program has ended. If
// `interruptible`, a signal or a failed stop throws Interrupted.
bool serve(std::span<std::optional<Supervisor>> supervisors, bool interruptible,
           int patience = std::numeric_limits<int>::max(), std::span<const int> others = {});

}  // namespace perfgate::os
