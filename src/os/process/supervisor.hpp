#pragma once

#include <poll.h>

#include <array>
#include <optional>
#include <span>
#include <string>

#include "os/launcher/protocol.hpp"
#include "os/process/run.hpp"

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

  // Waking the gate for every small write would slow the writer. So while output trickles, its
  // pipes are left out of one short poll, to let it gather.
  [[nodiscard]] bool is_trickling() const { return trickling_; }
  [[nodiscard]] bool has_ended() const { return !socket_; }
  Finished finish();

 private:
  [[nodiscard]] bool has_printed_too_much() const;
  void receive();
  // Reads what the pipe holds now, and no more than it can hold.
  std::size_t drain(Stream stream);

  const Launch& launch_;
  pid_t pid_ = 0;
  Descriptor output_;
  Descriptor errors_;
  Descriptor socket_;
  std::optional<FileWatch> watch_;
  bool watch_ended_ = false;
  bool trickling_ = false;
  std::optional<protocol::Report> report_;
  std::size_t output_bytes_ = 0;
  std::string tail_;
};

}  // namespace perfgate::os
