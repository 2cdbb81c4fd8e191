#pragma once

#include <cstddef>

namespace perfgate::stats {

// The half-width, in standard errors, of a two-sided interval that misses with chance `alpha`.
double t_critical(double alpha, double degrees_of_freedom);
double normal_critical(double alpha);

// The chance that a standard normal value is above `z`.
double normal_tail(double z);

// The binomial tail, where `each` is the chance of one hit.
double chance_of_at_least(std::size_t hits, std::size_t tries, double each);

}  // namespace perfgate::stats
