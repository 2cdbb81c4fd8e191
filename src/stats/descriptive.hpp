#pragma once

#include <span>
#include <vector>

#include "model/report.hpp"

namespace perfgate::stats {

using Values = std::span<const double>;

// Each of these needs at least one value.
double mean(Values values);
double median(Values values);
// One of the values: the least of up to four.
double lower_quartile(Values values);
double sum_of_squared_deviations(Values values);

Summary summarise(std::vector<double> samples, std::vector<double> dropped);

}  // namespace perfgate::stats
