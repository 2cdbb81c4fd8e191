#pragma once

#include "model/measurements.hpp"

namespace perfgate::schedule {

// A series for each metric of a corpus: its n-th value is the geometric mean of the files' n-th
// values, so its pairs are pairs too. `lineage` is that of any benchmark of the corpus. A file
// counts if each side has values, and all are positive.
std::vector<Series> geometric_means(const Lineage& lineage, const std::vector<const Series*>& all,
                                    bool has_base);

}  // namespace perfgate::schedule
