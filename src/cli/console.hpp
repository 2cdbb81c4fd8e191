#pragma once

#include <string>
#include <string_view>

#include "report/workflow_commands.hpp"
#include "util/progress.hpp"
#include "util/stopwatch.hpp"

namespace perfgate::cli {

// Writes to a standard stream, such that a CI runner takes none of it for a command.
bool print(int descriptor, const std::string& text, report::Syntax syntax = report::Syntax::plain);

// Whether this descriptor is a terminal that takes colour, and the user has not declined it.
bool takes_colour(int descriptor);

// Progress on standard error: one line that rewrites itself on a terminal, plain lines elsewhere.
class ConsoleProgress final : public Progress {
 public:
  ConsoleProgress(bool quiet, bool verbose);
  ConsoleProgress(const ConsoleProgress&) = delete;
  ConsoleProgress& operator=(const ConsoleProgress&) = delete;
  ~ConsoleProgress() override { erase_status(); }

  void step(const std::string& line) override;
  void detail(const std::string& line) override;
  void status(const std::string& activity, std::optional<double> seconds_left) override;

 private:
  void erase_status();

  bool quiet_;
  bool verbose_;
  bool live_;
  bool showing_status_ = false;
  Stopwatch since_last_write_;
};

}  // namespace perfgate::cli
