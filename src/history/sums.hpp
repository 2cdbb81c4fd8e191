#pragma once

#include <vector>

#include "history/database.hpp"

// SQLite has no checksums of its own, so these cover all that trends read. Each call belongs in a
// transaction, and each check throws Error. Private to this folder.
namespace perfgate::history {

// The tables that say what a run is of. No report can restore them.
void check_facts(const Database& database);
void check_series(const Database& database);
// Of both. Check them before the change, or this would make damage look right.
void renew_sums(const Database& database);

// The results are many, so each series has a sum of its own, which only grows.
void add_results_to_sums(const Database& database, std::int64_t run,
                         const std::vector<std::int64_t>& series);
void check_results(const Database& database, std::int64_t series);

}  // namespace perfgate::history
