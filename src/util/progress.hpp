#pragma once

#include <optional>
#include <string>

namespace perfgate {

// Where the gate says what it is doing. The base class says nothing.
class Progress {
 public:
  virtual ~Progress() = default;

  // A step worth a line in a log.
  virtual void step(const std::string& /*line*/) {}
  // A line for --verbose.
  virtual void detail(const std::string& /*line*/) {}
  // The present activity. Called often; each call replaces the last.
  virtual void status(const std::string& /*activity*/, std::optional<double> /*seconds_left*/) {}
  // That activity is still going on.
  virtual void tick() {}
  // If not, a status need not be worked out.
  [[nodiscard]] virtual bool shows_status() const { return false; }
};

}  // namespace perfgate
