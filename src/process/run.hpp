#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/command.hpp"
#include "core/files.hpp"
#include "process/file_watch.hpp"

namespace perfgate::process {

enum class Stream { output, errors };

struct Launch {
  std::vector<std::string> arguments;  // The first is looked up on the PATH of `environment`.
  fs::path directory;
  Environment environment;
  fs::path input = "/dev/null";
  double timeout = 60;
  bool watch_files = false;
  std::function<void(Stream, std::string_view)> on_output;
  std::function<void()> on_tick;  // Several times a second, while the program runs.
};

struct Finished {
  // How it failed, to follow the program's name: "exited with status 3". Empty on success.
  std::optional<std::string> failure;
  bool exited = false;  // By its own choice, with any status.
  bool timed_out = false;
  double wall_seconds = 0;
  double cpu_seconds = 0;  // With the descendants that it waited for.
  double peak_bytes = 0;   // Of its largest single process.
  bool left_processes = false;
  std::string tail;                 // The last few KiB of both streams.
  std::optional<FileUse> file_use;  // Empty unless asked for and allowed by the kernel.

  // The last lines of output, printable and indented, each after a newline.
  [[nodiscard]] std::string last_lines(std::size_t count) const;
};

// Runs a program through the launcher. However it ends, every process that it started is gone
// when this returns. Throws Interrupted if a signal asks the gate to stop.
Finished run(const Launch& launch);

Environment inherited_environment();

}  // namespace perfgate::process
