#pragma once

#include <string>

#include "model/report.hpp"

namespace perfgate::report {

// One suite, with a test case for each benchmark and metric. Valid against both Ant's schema and
// the Jenkins xUnit plugin's.
std::string to_junit(const Report& report);

}  // namespace perfgate::report
