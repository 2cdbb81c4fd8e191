#pragma once

#include "model/report.hpp"

namespace perfgate::report {

// `text` without the name of the result's benchmark, so that one failure of many reads the same.
std::string without_its_name(const std::string& text, const Result& result);

struct SharedFault {
  const Result* first;
  std::vector<std::string> others;  // The benchmarks that failed in the same words.

  [[nodiscard]] std::string text() const;
};

std::vector<SharedFault> faults_of(const Report& report);

// For standard error: each failure once, with its detail and its fix.
std::string error_details(const Report& report);

}  // namespace perfgate::report
