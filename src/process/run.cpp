#include "process/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "process/launcher_protocol.hpp"
#include "process/signals.hpp"
#include "process/spawn.hpp"

namespace perfgate::process {
namespace {

constexpr std::size_t tail_bytes = 8192;
constexpr int pipe_bytes = 1 << 20;
constexpr int tick_milliseconds = 200;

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

// Found here rather than by execvp, to keep the search out of the timed interval.
std::optional<fs::path> find_program(const Launch& launch) {
  const std::string& name = launch.arguments.front();
  if (name.find('/') != std::string::npos) return name;
  const auto path = launch.environment.find("PATH");
  for (const auto& folder :
       split(path == launch.environment.end() ? "/usr/bin:/bin" : path->second, ':')) {
    const fs::path candidate = launch.directory / folder / name;
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }
  return std::nullopt;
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
  if (code == 0) return std::nullopt;
  constexpr int shell_signal_offset = 128;
  if (code > shell_signal_offset && code < shell_signal_offset + SIGRTMIN) {
    return fmt::format("exited with status {}, a shell's way to say that {} killed a command", code,
                       signal_name(code - shell_signal_offset));
  }
  return fmt::format("exited with status {}", code);
}

// One running launcher. The destructor stops it, and with it all that the program started.
class Supervisor {
 public:
  Supervisor(const Launch& launch, const fs::path& program, const Descriptor& input)
      : launch_(launch) {
    Ends output = make_pipe();
    Ends errors = make_pipe();
    Ends socket = make_socket();
    std::vector<std::string> arguments{
        std::to_string(socket.theirs.get()), fmt::format("{:.0f}", std::ceil(launch.timeout * 1e6)),
        launch.watch_files ? "1" : "0", launch.directory.string(), program.string()};
    arguments.insert(arguments.end(), launch.arguments.begin(), launch.arguments.end());
    pid_ = spawn_launcher(
        arguments, launch.environment,
        {input.get(), output.theirs.get(), errors.theirs.get(), socket.theirs.get()});
    output_ = std::move(output.ours);
    errors_ = std::move(errors.ours);
    socket_ = std::move(socket.ours);
  }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  ~Supervisor() {
    kill(pid_, SIGTERM);
    // A call that waits for the watch, even one still in the socket, fails once these close.
    watch_.reset();
    socket_ = Descriptor();
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  Finished wait() {
    for (bool trickling = false; socket_;) trickling = serve(trickling);
    drain(Stream::output);
    drain(Stream::errors);
    throw_if_interrupted();

    Finished finished{.tail = std::move(tail_)};
    if (watch_) finished.file_use = watch_->result();
    if (!report_) {
      finished.failure = "lost its launcher, which was killed";
      return finished;
    }
    finished.failure = describe_failure(*report_, launch_);
    finished.exited = report_->ending == protocol::Ending::by_itself && WIFEXITED(report_->status);
    finished.timed_out = report_->ending == protocol::Ending::timed_out;
    finished.wall_seconds = static_cast<double>(report_->wall_nanoseconds) / 1e9;
    finished.cpu_seconds = static_cast<double>(report_->cpu_microseconds) / 1e6;
    finished.peak_bytes = static_cast<double>(report_->peak_kibibytes) * 1024;
    finished.left_processes = report_->left_running > 0;
    return finished;
  }

 private:
  // Waits for one event. Waking the gate for every small write would slow the writer, so while
  // output trickles it is left to gather for a millisecond. Returns whether it trickles.
  bool serve(bool trickling) {
    std::array<pollfd, 4> waits{{{socket_.get(), POLLIN, 0},
                                 {watch_ && !watch_ended_ ? watch_->descriptor() : -1, POLLIN, 0},
                                 {output_.get(), POLLIN, 0},
                                 {errors_.get(), POLLIN, 0}}};
    const int ready = poll(waits.data(), trickling ? 2 : 4, trickling ? 1 : tick_milliseconds);
    throw_if_interrupted();
    if (launch_.on_tick && (ready == 0 || waits[2].revents != 0 || waits[3].revents != 0)) {
      launch_.on_tick();
    }
    if (waits[0].revents != 0) receive();
    if (watch_ && (waits[1].revents & POLLIN) != 0) {
      watch_->serve();
    } else if (waits[1].revents != 0) {
      watch_ended_ = true;
    }
    std::size_t bytes = 0;
    if (waits[2].revents != 0) bytes += drain(Stream::output);
    if (waits[3].revents != 0) bytes += drain(Stream::errors);
    return bytes > 0 && bytes < 4096;
  }

  void receive() {
    protocol::Report report{};
    iovec payload{.iov_base = &report, .iov_len = sizeof report};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{.msg_iov = &payload,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
    const ssize_t size = recvmsg(socket_.get(), &message, MSG_CMSG_CLOEXEC);
    if (const cmsghdr* rights = size > 0 ? CMSG_FIRSTHDR(&message) : nullptr) {
      int listener = -1;
      std::memcpy(&listener, CMSG_DATA(rights), sizeof listener);
      watch_.emplace(Descriptor(listener));
      return;
    }
    if (size == sizeof report) report_ = report;
    socket_ = Descriptor();
  }

  // Reads what the pipe holds now, and no more than it can hold.
  std::size_t drain(Stream stream) {
    Descriptor& pipe = stream == Stream::output ? output_ : errors_;
    std::array<char, 1 << 16> buffer;
    std::size_t total = 0;
    while (pipe && total < pipe_bytes) {
      const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
      if (size == 0) pipe = Descriptor();
      if (size <= 0) break;
      const std::string_view chunk(buffer.data(), static_cast<std::size_t>(size));
      total += chunk.size();
      tail_ += chunk.substr(chunk.size() - std::min(chunk.size(), tail_bytes));
      tail_.erase(0, tail_.size() - std::min(tail_.size(), tail_bytes));
      if (launch_.on_output) launch_.on_output(stream, chunk);
    }
    return total;
  }

  const Launch& launch_;
  pid_t pid_ = 0;
  Descriptor output_;
  Descriptor errors_;
  Descriptor socket_;
  std::optional<FileWatch> watch_;
  bool watch_ended_ = false;
  std::optional<protocol::Report> report_;
  std::string tail_;
};

}  // namespace

std::string Finished::last_lines(std::size_t count) const {
  const std::string text(trim(printable(tail)));
  if (text.empty()) return {};
  const auto lines = split(text, '\n');
  constexpr std::size_t longest = 400;
  std::string excerpt;
  for (std::size_t i = lines.size() - std::min(count, lines.size()); i < lines.size(); ++i) {
    const std::string& line = lines[i];
    excerpt += "\n  | ";
    excerpt += line.size() <= longest ? line
                                      : printable(fmt::format("{} ... {}", line.substr(0, 250),
                                                              line.substr(line.size() - 150)));
  }
  return excerpt;
}

Finished run(const Launch& launch) {
  throw_if_interrupted();
  const auto program = find_program(launch);
  if (!program) {
    return {.failure = fmt::format("could not start: {} is not on PATH (for a file in the "
                                   "tree, write ./NAME)",
                                   quote(launch.arguments.front()))};
  }
  const Descriptor input(open(launch.input.c_str(), O_RDONLY | O_CLOEXEC));
  if (!input) {
    return {.failure = fmt::format("could not open its input {}: {}", quote(launch.input.string()),
                                   system_error_text())};
  }
  return Supervisor(launch, *program, input).wait();
}

Environment inherited_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const auto equals = assignment.find('=');
    if (equals == std::string_view::npos) continue;
    environment.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return environment;
}

}  // namespace perfgate::process
