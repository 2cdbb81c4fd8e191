#pragma once

#include "model/measurements.hpp"
#include "policy/policy.hpp"

namespace perfgate::schedule {

// A series for each metric of a corpus: its n-th value is the geometric mean of the files' n-th
// values, so its pairs are pairs too. `lineage` is that of any benchmark of the corpus. A file
// counts if each side has values, and all are positive. If some file has sharper pairs, so does the
// mean: from those of each file that has them, and the solo pairs of the rest.
std::vector<Series> geometric_means(const Lineage& lineage, const std::vector<const Series*>& all,
                                    const policy::Policy& policy, bool has_base);

}  // namespace perfgate::schedule
