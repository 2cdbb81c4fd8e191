#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "cli/ci_environment.hpp"
#include "util/files.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::cli {
namespace {

constexpr double seconds_between_redraws = 0.2;
constexpr double seconds_between_log_lines = 30;  // Shows a CI runner that the job is alive.

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) == 1 && variable("TERM") != "dumb";
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool print(int descriptor, const std::string& text, report::Syntax syntax) {
  return write_all(descriptor,
                   on_github() ? report::without_workflow_commands(text, syntax) : text);
}

bool takes_colour(int descriptor) {
  return is_capable_terminal(descriptor) && variable("NO_COLOR").empty();
}

ConsoleProgress::ConsoleProgress(bool quiet, bool verbose)
    : quiet_(quiet), verbose_(verbose), live_(is_capable_terminal(STDERR_FILENO) && !in_ci()) {}

void ConsoleProgress::erase_status() {
  if (showing_status_) write_all(STDERR_FILENO, "\r\x1b[K");
  showing_status_ = false;
}

void ConsoleProgress::step(const std::string& line) {
  if (quiet_) return;
  erase_status();
  print(STDERR_FILENO, printable_line(line) + "\n");
  since_last_write_ = {};
}

void ConsoleProgress::detail(const std::string& line) {
  if (verbose_) step(line);
}

void ConsoleProgress::status(const std::string& activity, std::optional<double> seconds_left) {
  const double waited = since_last_write_.seconds();
  if (quiet_ || (live_ ? showing_status_ && waited < seconds_between_redraws
                       : waited < seconds_between_log_lines)) {
    return;
  }
  std::string left;
  if (seconds_left) {
    left = fmt::format(", about {} left", format_duration(std::max(std::ceil(*seconds_left), 1.0)));
  }
  if (!live_) return step(activity + left);

  // A line that wrapped could not be erased.
  const std::size_t room = std::max(terminal_width(), left.size() + 2) - left.size() - 1;
  write_all(STDERR_FILENO,
            fmt::format("\r{}{}\x1b[K", printable_line(activity.substr(0, room)), left));
  showing_status_ = true;
  since_last_write_ = {};
}

}  // namespace perfgate::cli
