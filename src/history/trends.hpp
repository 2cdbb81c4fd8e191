#pragma once

#include <string>
#include <vector>

#include "history/store.hpp"

namespace perfgate::history {

// Whether one of the globs names it, or a group that it is in. With none, all are named.
bool is_named(const std::string& benchmark, const std::vector<std::string>& globs);

// From rolling runs: for each metric that the globs name, a trend on each machine, and a chain of
// its paired changes. Each has its `last` commits.
std::vector<Trend> read_trends(const Store& store, const std::vector<std::string>& globs,
                               std::size_t last);

}  // namespace perfgate::history
