#pragma once

#include <string>
#include <vector>

#include "model/history.hpp"

// Stored results, for other tools.
namespace perfgate::report {

std::string csv_heading();
// A row for each of head's samples.
std::string csv_rows(const StoredRun& run, const Report& report);

// These two hold one commit; benchview takes times alone.
std::string to_benchview(const std::vector<Result>& results);
std::string to_bencher(const std::vector<Result>& results);

}  // namespace perfgate::report
