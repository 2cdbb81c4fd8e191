#pragma once

#include "model/report.hpp"
#include "policy/policy.hpp"

namespace perfgate::policy {

struct SavedReport {
  std::string file;
  Report report;
};

// Joins shards into their suites, applies the acceptances to each suite, and joins those into one
// verdict. Throws Error, naming the files, unless the reports are of one change and have every
// shard exactly once.
Report merge_reports(std::vector<SavedReport> reports, const std::vector<Acceptance>& accepted);

}  // namespace perfgate::policy
