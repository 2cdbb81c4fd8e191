#pragma once

#include <ostream>

#include "report/workflow_commands.hpp"
#include "util/progress.hpp"
#include "util/stopwatch.hpp"

namespace perfgate::cli {

// Standard output or standard error.
class Screen {
 public:
  explicit Screen(std::ostream& stream);

  // Such that a CI runner takes none of it for a command. False, with errno set, if it failed.
  bool print(const std::string& text, report::Syntax syntax = report::Syntax::plain);
  bool print_as_it_is(const std::string& text);

  // Empty unless it is a terminal that can move its cursor.
  [[nodiscard]] std::optional<std::size_t> width() const;
  // Whether it is such a terminal, and the user has not declined colour.
  [[nodiscard]] bool takes_colour() const;

 private:
  std::ostream& stream_;
  int descriptor_ = -1;
};

struct Console {
  Screen out;
  Screen err;
};

// Progress: one line that rewrites itself on a terminal, plain lines elsewhere.
class ConsoleProgress final : public Progress {
 public:
  ConsoleProgress(Screen& screen, bool quiet, bool verbose);
  ConsoleProgress(const ConsoleProgress&) = delete;
  ConsoleProgress& operator=(const ConsoleProgress&) = delete;
  ~ConsoleProgress() override { erase_status(); }

  void step(const std::string& line) override;
  void detail(const std::string& line) override;
  void status(const std::string& activity, std::optional<double> seconds_left) override;
  void tick() override;
  [[nodiscard]] bool shows_status() const override { return !quiet_; }

 private:
  void erase_status();

  Screen& screen_;
  bool quiet_;
  bool verbose_;
  bool live_;
  bool showing_status_ = false;
  std::string activity_;
  std::optional<double> seconds_left_;
  Stopwatch since_status_;
  Stopwatch since_last_write_;
};

}  // namespace perfgate::cli
