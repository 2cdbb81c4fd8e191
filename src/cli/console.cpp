#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "app/ci/environment.hpp"
#include "os/terminal.hpp"
#include "util/shell/command.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::cli {
namespace {

constexpr double seconds_between_redraws = 0.2;
constexpr double seconds_between_log_lines = 30;  // Shows a CI runner that the job is alive.

}  // namespace

Screen::Screen(std::ostream& stream) : stream_(stream) {
  if (&stream == &std::cout) descriptor_ = STDOUT_FILENO;
  if (&stream == &std::cerr) descriptor_ = STDERR_FILENO;
}

bool Screen::print(const std::string& text, report::Syntax syntax) {
  return print_as_it_is(app::on_github() ? report::without_workflow_commands(text, syntax) : text);
}

bool Screen::print_as_it_is(const std::string& text) {
  stream_.clear();
  return static_cast<bool>(stream_ << text << std::flush);
}

std::optional<std::size_t> Screen::width() const {
  return os::terminal_width(descriptor_);
}

bool Screen::takes_colour() const {
  return width() && variable("NO_COLOR").empty();
}

ConsoleProgress::ConsoleProgress(Screen& screen, bool quiet, bool verbose)
    : screen_(screen), quiet_(quiet), verbose_(verbose), live_(screen.width() && !app::in_ci()) {}

void ConsoleProgress::erase_status() {
  if (showing_status_) screen_.print_as_it_is("\r\x1b[K");
  showing_status_ = false;
}

void ConsoleProgress::step(const std::string& line) {
  if (quiet_) return;
  erase_status();
  screen_.print(printable_line(line) + "\n");
  since_last_write_ = {};
}

void ConsoleProgress::detail(const std::string& line) {
  if (verbose_) step(line);
}

void ConsoleProgress::status(const std::string& activity, std::optional<double> seconds_left) {
  activity_ = activity;
  seconds_left_ = seconds_left;
  since_status_ = {};
  tick();
}

void ConsoleProgress::tick() {
  const double waited = since_last_write_.seconds();
  if (quiet_ || (live_ ? showing_status_ && waited < seconds_between_redraws
                       : waited < seconds_between_log_lines))
    return;
  std::string left;
  if (seconds_left_) {
    left = fmt::format(
        ", about {} left",
        format_duration(std::max(std::ceil(*seconds_left_ - since_status_.seconds()), 1.0)));
  }
  if (!live_) return step(activity_ + left);

  // A line that wrapped could not be erased.
  const std::size_t room = std::max(screen_.width().value_or(0), left.size() + 2) - left.size() - 1;
  screen_.print_as_it_is(
      fmt::format("\r{}{}\x1b[K", printable_line(activity_.substr(0, room)), left));
  showing_status_ = true;
  since_last_write_ = {};
}

}  // namespace perfgate::cli
