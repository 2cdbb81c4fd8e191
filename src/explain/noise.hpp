#pragma once

#include <vector>

#include "explain/explain.hpp"

namespace perfgate::explain {

// The largest difference between the sides' means that chance would explain, judging by the spread
// of the runs and the number of samples. 0 where neither says anything.
double noise_margin(const Profiles& profiles, const Sides<double>& means,
                    Sides<std::vector<double>> by_run, bool paired);

}  // namespace perfgate::explain
