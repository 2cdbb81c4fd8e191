#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

namespace perfgate {

// What went wrong, in parts, so that nobody has to take a message apart.
struct Problem {
  std::string cause;  // One line.
  std::string fix;
  std::string detail;  // More lines, such as a program's output, each after a newline.

  // The first line of `message` is the cause.
  static Problem of(const std::string& message, std::string fix) {
    const std::size_t end = std::min(message.find('\n'), message.size());
    return {message.substr(0, end), std::move(fix), message.substr(end)};
  }
  // With `context` in front of the cause.
  [[nodiscard]] Problem after(const std::string& context) const {
    return {context + cause, fix, detail};
  }
  [[nodiscard]] std::string text() const {
    return cause + detail + (fix.empty() ? "" : "\nfix: " + fix);
  }
};

// Something the user can put right. what() is the cause and the detail.
class Error : public std::runtime_error {
 public:
  explicit Error(Problem problem)
      : std::runtime_error(problem.cause + problem.detail), problem_(std::move(problem)) {}
  Error(const std::string& message, std::string fix)
      : Error(Problem::of(message, std::move(fix))) {}

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const std::string& fix() const { return problem_.fix; }

 private:
  Problem problem_;
};

// The whole run has to end: a signal asked for that, or a program cannot be killed. Not an Error,
// so that no handler for one benchmark's failure swallows it.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(Problem problem)
      : std::runtime_error(problem.cause), problem_(std::move(problem)) {}

  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
};

}  // namespace perfgate
