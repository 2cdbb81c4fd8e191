#include "os/process/inner_commands.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <set>

#include "os/process/run.hpp"
#include "os/signals.hpp"
#include "util/regex.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::os {
namespace {

constexpr std::size_t most_failures = 1000;
constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

// How a shell's status tells of a signal, and of a program that it could not start or find.
constexpr int first_signal_status = 128;
constexpr int cannot_start_status = 126;
constexpr int not_found_status = 127;

int signal_in(int status) {
  return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - first_signal_status;
}

bool is_guarded(const Script::Step* step) {
  return step != nullptr && step->guard >= Script::Guard::fallback;
}

}  // namespace

bool is_a_crash(int status) {
  return contains(crash_signals, signal_in(status));
}

std::optional<InnerFailure> crash_told_in(const std::string& errors) {
  // dash has the words by themselves, and bash has them between the process's id and the command.
  static const ByteRegex report(
      R"((?m)^(?:[^:\n]+: line \d+: +\d+ )?([A-Z][\w/]*(?: [a-z]+)*)(?: *\(core dumped\).*|  .*)?$)");
  for (const std::string& words : captures(errors, report)) {
    for (const int signal : crash_signals) {
      if (words == strsignal(signal)) return InnerFailure{.status = signal};
    }
  }
  return std::nullopt;
}

std::optional<int> InnerFailure::exit_code() const {
  return WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt;
}

bool InnerFailure::is_crash() const {
  return is_a_crash(status);
}

bool InnerFailure::is_routine() const {
  static const std::set<std::string> tools{"",      "[",     "test",    "false", "expr",   "grep",
                                           "egrep", "fgrep", "zgrep",   "rg",    "cmp",    "diff",
                                           "which", "rm",    "ln",      "mkdir", "rmdir",  "kill",
                                           "pkill", "pgrep", "killall", "tput",  "timeout"};
  const int signal = signal_in(status);
  return !is_crash() && (tools.contains(program) || signal == SIGTERM || signal == SIGINT);
}

std::string InnerFailure::text() const {
  const std::string who = program.empty() ? "a part of the script" : quote(masked_output(command));
  return WIFSIGNALED(status)
             ? fmt::format("{} was killed by {}", who, signal_name(WTERMSIG(status)))
             : fmt::format("{} exited with status {}", who, WEXITSTATUS(status));
}

// The command line of a script starts with its interpreter.
const Script::Step* InnerFailure::step_in(const Script& script) const {
  const std::vector<std::string_view> words = words_of(command);
  const auto name = std::ranges::find_if(
      words, [&](const fs::path& word) { return word.filename().string().starts_with(program); });
  return script.step_of(name == words.end() ? std::string_view(command) : name->data(),
                        is_top_level);
}

void InnerCommands::take(const protocol::Event& event) {
  using Kind = protocol::Event::Kind;
  if (event.kind == Kind::forked) {
    ++started_;
    const auto parent = running_.find(event.number);
    const bool is_top = parent != running_.end() && parent->second.runs_top_script;
    running_[event.pid] = {{.is_top_level = is_top}, is_top};
    return;
  }
  // The launch's own process is the only one that was never forked.
  if (running_.empty() && event.kind == Kind::executed) running_[event.pid].runs_top_script = true;
  const auto found = running_.find(event.pid);
  if (found == running_.end()) return;
  Process& process = found->second;
  if (event.kind == Kind::executed) {
    process.facts.program = first_line(event.name.data());
    static const std::set<std::string> have_own_scripts{"make", "gmake", "node"};
    if (process.facts.is_top_level || have_own_scripts.contains(process.facts.program))
      process.runs_top_script = false;
    std::string words(event.command.begin(), event.command.end());
    std::ranges::replace(words, '\0', ' ');
    process.facts.command = trim(words);
  } else if (event.kind == Kind::met_a_closed_pipe) {
    process.met_a_closed_pipe = true;
  } else {
    end(std::move(running_.extract(found).mapped()), event.number);
  }
}

void InnerCommands::end(Process process, int status) {
  InnerFailure& facts = process.facts;
  facts.status = status;
  for (InnerFailure& earlier : failures_) {
    if (status == 0 && !facts.command.empty() && earlier.command == facts.command &&
        !earlier.is_crash())
      earlier.succeeded_later = true;
  }
  if (status == 0 || process.met_a_closed_pipe || signal_in(status) == SIGPIPE) return;
  if (failures_.size() < most_failures || facts.is_crash()) failures_.push_back(std::move(facts));
}

std::optional<std::string> missing_program(const Finished& finished, const Script& script) {
  // A shell that looks on PATH in vain, or cannot redirect or change its folder, only says so.
  static const ByteRegex complaint(
      R"((?m)^[^:\n]+: (?:line )?\d+: (?:([^:\n]+): (?:command )?not found|cannot (?:open|create) ([^:\n]+): .*|cd: can't cd to (.+))$)");
  re2::StringPiece rest(finished.first_errors);
  for (std::string program, file, folder;
       RE2::FindAndConsume(&rest, complaint, &program, &file, &folder);) {
    const std::string name = program.append(file).append(folder);
    if (!is_guarded(script.step_of(name))) return name;
  }

  const FileUse use = finished.file_use.value_or(FileUse());
  const bool may_only_ask = std::ranges::any_of(script.steps(), [](const Script::Step& step) {
    return step.guard != Script::Guard::none ||
           contains(words_of("command type hash"), step.program);
  });
  for (const InnerFailure& failure : finished.inner_failures) {
    if (failure.exit_code() != not_found_status && failure.exit_code() != cannot_start_status)
      continue;
    if (!failure.program.empty()) {
      if (!is_guarded(failure.step_in(script))) return failure.command;
      continue;
    }
    for (const fs::path& path : use.absent_programs) {
      // Other paths are those that a search of PATH has tried.
      const std::string end = "/" + path.filename().string();
      if (script.mentions(end) && !is_guarded(script.step_of(end)) &&
          std::ranges::none_of(
              use.files, [&](const auto& used) { return used.first.string().ends_with(end); }))
        return path.filename().string();
    }
    if (failure.is_top_level && !may_only_ask) return "";
  }
  return std::nullopt;
}

}  // namespace perfgate::os
