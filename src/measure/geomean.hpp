#pragma once

#include <vector>

#include "config/plan.hpp"
#include "model/series.hpp"

namespace perfgate::measure {

// A series for each metric of a corpus: its n-th value is the geometric mean of the files' n-th
// values, so its pairs are pairs too. `member` is any benchmark of the corpus. A file counts if
// both sides have values, and all are positive.
std::vector<Series> geometric_means(const config::Benchmark& member,
                                    const std::vector<const Series*>& all);

}  // namespace perfgate::measure
