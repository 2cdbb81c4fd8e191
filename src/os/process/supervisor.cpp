#include "os/process/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include "os/process/spawn.hpp"
#include "os/process/tree/survivors.hpp"
#include "os/signals.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::os {
namespace {

constexpr std::size_t tail_bytes = 8192;
constexpr std::size_t first_error_bytes = 1 << 16;
constexpr int pipe_bytes = 1 << 20;
constexpr int shell_signal_offset = 128;

struct Ends {
  Descriptor ours;
  Descriptor theirs;
};

Ends checked_ends(int status, std::array<int, 2> ends) {
  if (status != 0) {
    throw Error("cannot open a channel to a child process: " + system_error_text(),
                "raise the limit on open files (ulimit -n)");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Ends make_pipe() {
  std::array<int, 2> ends{-1, -1};
  const int status = pipe2(ends.data(), O_CLOEXEC);
  Ends pipe = checked_ends(status, ends);
  fcntl(pipe.ours.get(), F_SETFL, O_NONBLOCK);
  fcntl(pipe.ours.get(), F_SETPIPE_SZ, pipe_bytes);  // So that a writer seldom waits for us.
  return pipe;
}

Ends make_socket() {
  std::array<int, 2> ends{-1, -1};
  const int status = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  return checked_ends(status, ends);
}

std::optional<std::string> describe_failure(const protocol::Report& report, const Launch& launch) {
  using protocol::Ending;
  const auto reason = [&] { return std::generic_category().message(report.status); };
  switch (report.ending) {
    case Ending::timed_out: return "timed out after " + format_duration(launch.timeout);
    case Ending::stopped: return "was stopped from outside";
    case Ending::no_directory:
      return fmt::format("could not start in {}: {}", quote(launch.directory.string()), reason());
    case Ending::cannot_execute:
      return fmt::format("could not start {}: {}", quote(launch.arguments.front()), reason());
    case Ending::by_itself: break;
  }
  if (WIFSIGNALED(report.status)) return "was killed by " + signal_name(WTERMSIG(report.status));
  const int code = WEXITSTATUS(report.status);
  if (std::ranges::count(launch.good_statuses, code) > 0) return std::nullopt;
  if (code > shell_signal_offset && code < shell_signal_offset + SIGRTMIN) {
    return fmt::format("exited with status {}, a shell's way to say that {} killed a command", code,
                       signal_name(code - shell_signal_offset));
  }
  return fmt::format("exited with status {}", code);
}

std::string microseconds(double seconds) {
  return fmt::format("{:.0f}", std::ceil(seconds * 1e6));
}

Mark mark_of(const Launch& launch) {
  return launch.turns ? launch.turns->mark : Mark();
}

}  // namespace

Supervisor::Supervisor(const Launch& launch, const fs::path& program, const Descriptor& input)
    : launch_(launch) {
  Ends output = make_pipe();
  Ends errors = make_pipe();
  Ends socket = make_socket();
  std::vector<std::string> arguments{std::to_string(socket.theirs.get()),
                                     microseconds(launch.timeout),
                                     std::to_string(static_cast<int>(launch.watching)),
                                     std::to_string(mark_of(launch).descriptor),
                                     launch.follow_shells ? "1" : "0",
                                     std::to_string(launch.core),
                                     microseconds(launch.turn_seconds),
                                     launch.directory.string(),
                                     program.string()};
  arguments.insert(arguments.end(), launch.arguments.begin(), launch.arguments.end());
  pid_ =
      spawn_launcher(arguments, launch.environment,
                     {input.get(), output.theirs.get(), errors.theirs.get(), socket.theirs.get()});
  output_ = std::move(output.ours);
  errors_ = std::move(errors.ours);
  socket_ = std::move(socket.ours);
  if (launch.sample_memory) memory_.emplace(pid_);
}

Supervisor::~Supervisor() {
  stop();
  // A call that waits for the watch fails once that closes. The watch may still be in the socket.
  while (watch_.reset(), marks_.reset(), !has_ended()) receive();
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Supervisor::stop() const {
  kill(pid_, SIGTERM);
}

std::optional<Problem> Supervisor::failed_stop() const {
  if (!report_ || report_->ending == protocol::Ending::by_itself || !has_survivors())
    return std::nullopt;
  const bool timed_out = report_->ending == protocol::Ending::timed_out;
  return Problem{fmt::format("{} {}, and cannot be killed", quote(join(launch_.arguments, " ")),
                             timed_out ? "timed out after " + format_duration(launch_.timeout)
                                       : "had to be stopped"),
                 "if the command needs sudo, run perfgate itself under sudo",
                 finished_.last_lines(10)};
}

std::array<int, Supervisor::channel_count> Supervisor::descriptors() const {
  const int watch = watch_ ? watch_->descriptor() : marks_ ? marks_->descriptor() : -1;
  return {socket_.get(), watch_ended_ ? -1 : watch, trickling_ ? -1 : output_.get(),
          trickling_ ? -1 : errors_.get()};
}

int Supervisor::milliseconds_of_patience() const {
  constexpr int between_ticks = 200;
  if (trickling_) return 1;
  return memory_ ? TreeMemory::milliseconds_between_looks : between_ticks;
}

void Supervisor::serve(std::span<const pollfd> events) {
  if (events[0].revents != 0) receive();
  if ((events[1].revents & POLLIN) != 0) {
    if (watch_) watch_->serve();
    if (marks_) marks_->serve();
  } else if (events[1].revents != 0) {
    watch_ended_ = true;
  }
  std::size_t bytes = 0;
  if (events[2].revents != 0) bytes += drain(Stream::output);
  if (events[3].revents != 0) bytes += drain(Stream::errors);
  trickling_ = bytes > 0 && bytes < 4096;
  if (memory_) memory_->sample();
  if (launch_.on_tick) launch_.on_tick();
}

Finished Supervisor::finish() {
  drain(Stream::output);
  drain(Stream::errors);
  finished_.printed_too_much = has_printed_too_much();
  Finished finished = std::move(finished_);
  finished.inner_commands = inner_.started();
  finished.inner_failures = inner_.failures();
  if (watch_) finished.file_use = watch_->result();
  if (!report_) {
    finished.failure = "lost its launcher, which was killed";
    return finished;
  }
  finished.failure = describe_failure(*report_, launch_);
  finished.timed_out = report_->ending == protocol::Ending::timed_out;
  finished.crashed = report_->ending == protocol::Ending::by_itself &&
                     (is_a_crash(report_->status) ||
                      std::ranges::any_of(finished.inner_failures, &InnerFailure::is_crash));
  finished.usage = {
      .wall_seconds = static_cast<double>(report_->wall_nanoseconds) / 1e9,
      .cpu_seconds = static_cast<double>(report_->cpu_microseconds) / 1e6,
      .peak_bytes = static_cast<double>(report_->peak_kibibytes) * 1024,
      .blocks = static_cast<double>(report_->blocks),
      .running_seconds = static_cast<double>(report_->first_thread.running_nanoseconds) / 1e9,
      .queued_seconds = static_cast<double>(report_->first_thread.queued_nanoseconds) / 1e9};
  if (memory_)
    finished.usage.tree_bytes = std::max(memory_->peak_bytes(), finished.usage.peak_bytes);
  finished.left_processes = report_->left.killed > 0 || has_survivors();
  return finished;
}

bool Supervisor::has_printed_too_much() const {
  return launch_.most_output && finished_.output_bytes > *launch_.most_output;
}

void Supervisor::receive() {
  static_assert(sizeof(protocol::Report) < sizeof(protocol::Event));
  protocol::Event event{};
  iovec payload{.iov_base = &event, .iov_len = sizeof event};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &payload,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const ssize_t size = recvmsg(socket_.get(), &message, MSG_CMSG_CLOEXEC);
  if (size < 0 && errno == EINTR) return;
  if (const cmsghdr* rights = size > 0 ? CMSG_FIRSTHDR(&message) : nullptr) {
    int listener = -1;
    std::memcpy(&listener, CMSG_DATA(rights), sizeof listener);
    if (const Mark mark = mark_of(launch_); mark.descriptor > 0) {
      marks_.emplace(Descriptor(listener), mark.pattern);
    } else {
      watch_.emplace(Descriptor(listener), launch_.watching, launch_.executions);
    }
    return;
  }
  if (size == sizeof event) return inner_.take(event);
  if (size == sizeof(protocol::Report)) {
    std::memcpy(&report_.emplace(), &event, sizeof(protocol::Report));
    for (const pid_t survivor : report_->left.survivors) {
      if (survivor != 0) note_survivor(survivor);
    }
  }
  socket_ = Descriptor();
}

std::size_t Supervisor::drain(Stream stream) {
  Descriptor& pipe = stream == Stream::output ? output_ : errors_;
  std::array<char, 1 << 16> buffer;
  std::size_t total = 0;
  while (pipe && total < pipe_bytes) {
    const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
    if (size == 0) pipe = Descriptor();
    if (size <= 0) break;
    const std::string_view chunk(buffer.data(), static_cast<std::size_t>(size));
    total += chunk.size();
    std::string& tail = finished_.tail;
    tail += chunk.substr(chunk.size() - std::min(chunk.size(), tail_bytes));
    tail.erase(0, tail.size() - std::min(tail.size(), tail_bytes));
    if (stream == Stream::errors)
      finished_.first_errors += chunk.substr(0, first_error_bytes - finished_.first_errors.size());
    if (launch_.on_output) launch_.on_output(stream, chunk);
  }
  (stream == Stream::output ? finished_.output_bytes : finished_.error_bytes) += total;
  if (has_printed_too_much()) stop();
  return total;
}

std::optional<std::string> start(const Launch& launch, std::optional<Supervisor>& supervisor) {
  const auto program = find_program(launch);
  if (!program) {
    return fmt::format("could not start: {} is not on PATH (for a file in the tree, write ./NAME)",
                       quote(launch.arguments.front()));
  }
  const Descriptor input(open(launch.input.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) {
    return fmt::format("could not open its input {}: {}", quote(launch.input.string()),
                       system_error_text());
  }
  supervisor.emplace(launch, *program, input);
  return std::nullopt;
}

bool serve(std::span<std::optional<Supervisor>> supervisors, bool interruptible, int patience,
           std::span<const int> others) {
  std::vector<Supervisor*> running;
  std::vector<pollfd> waits;
  for (auto& supervisor : supervisors) {
    if (!supervisor || supervisor->has_ended()) continue;
    running.push_back(&*supervisor);
    for (const int descriptor : supervisor->descriptors()) waits.push_back({descriptor, POLLIN, 0});
    patience = std::min(patience, supervisor->milliseconds_of_patience());
  }
  if (running.empty()) return false;
  for (const int descriptor : others) waits.push_back({descriptor, POLLIN, 0});
  poll(waits.data(), waits.size(), patience);
  if (interruptible && interrupted()) {
    for (const Supervisor* const supervisor : running) supervisor->stop();  // All wait at once.
    throw_if_interrupted();
  }
  for (std::size_t i = 0; i < running.size(); ++i) {
    running[i]->serve(std::span(waits).subspan(i * Supervisor::channel_count));
    // A survivor would run beside all that is measured later, and each new try would add one.
    if (const auto problem = running[i]->failed_stop(); problem && interruptible)
      throw Interrupted(*problem);
  }
  return true;
}

}  // namespace perfgate::os
