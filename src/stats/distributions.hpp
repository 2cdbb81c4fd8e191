#pragma once

#include <cstddef>

namespace perfgate::stats {

// The half-width, in standard errors, of a two-sided interval that misses with chance `alpha`.
double t_critical(double alpha, double degrees_of_freedom);
double normal_critical(double alpha);

// The chance of at least `heads` heads in `tosses` tosses of a fair coin.
double sign_test(std::size_t heads, std::size_t tosses);

}  // namespace perfgate::stats
