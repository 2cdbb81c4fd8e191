#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/launcher/protocol.hpp"
#include "util/shell/script.hpp"

// The commands that a launch's shells started. A shell's own status tells only of its last.
namespace perfgate::os {

struct Finished;

struct InnerFailure {
  std::string program;           // Its name. Empty for a part of the shell itself.
  std::string command;           // The start of its command line.
  int status = 0;                // As from wait.
  bool is_top_level = false;     // In the launch's own script, not in one that this started.
  bool succeeded_later = false;  // The same command line did, and this is no crash.

  [[nodiscard]] std::optional<int> exit_code() const;
  [[nodiscard]] bool is_crash() const;
  // It was stopped, or it is a tool such as grep or mkdir, which sound scripts expect to fail.
  [[nodiscard]] bool is_routine() const;
  // Such as "'./app x' was killed by SIGSEGV".
  [[nodiscard]] std::string text() const;
  // Null if the script does not spell it out.
  [[nodiscard]] const Script::Step* step_in(const Script& script) const;
};

// Puts the launcher's events together. A command that met a closed pipe has not failed.
class InnerCommands {
 public:
  void take(const protocol::Event& event);

  [[nodiscard]] std::size_t started() const { return started_; }
  [[nodiscard]] const std::vector<InnerFailure>& failures() const { return failures_; }

 private:
  struct Process {
    InnerFailure facts;
    bool runs_top_script = false;
    bool met_a_closed_pipe = false;
  };

  void end(Process process, int status);

  std::map<int, Process> running_;
  std::vector<InnerFailure> failures_;
  std::size_t started_ = 0;
};

// A program, or a file to redirect, that a followed launch's shell could not find or use, unless
// `script` provides for that with || or `if`. Its name is empty if it is not known.
std::optional<std::string> missing_program(const Finished& finished, const Script& script);

// A crash that a shell has reported on standard error. This needs no following.
std::optional<InnerFailure> crash_told_in(const std::string& errors);

// Whether a wait status is that of a signal that a program brings on itself, such as SIGSEGV.
bool is_a_crash(int status);

}  // namespace perfgate::os
