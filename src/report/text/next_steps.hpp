#pragma once

#include "model/report.hpp"

// What the reader of a failure can do.
namespace perfgate::report {

struct NextSteps {
  std::string command;  // That reproduces it. Each may be empty.
  std::string acceptance;
  std::string help;

  [[nodiscard]] std::string text() const;  // Whole lines.
};

NextSteps next_steps(const Result& result);
// For its worst result, and for its warnings.
NextSteps next_steps(const Report& report);

}  // namespace perfgate::report
