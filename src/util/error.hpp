#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace perfgate {

// Something the user can put right. what() is the cause.
class Error : public std::runtime_error {
 public:
  Error(const std::string& cause, std::string fix)
      : std::runtime_error(cause), fix_(std::move(fix)) {}

  [[nodiscard]] const std::string& fix() const { return fix_; }
  [[nodiscard]] std::string cause_and_fix() const { return what() + ("\nfix: " + fix_); }

 private:
  std::string fix_;
};

// A signal asked the gate to stop. Not an Error, so that no handler for one benchmark's
// failure swallows it.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace perfgate
