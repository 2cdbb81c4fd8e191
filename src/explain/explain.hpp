#pragma once

#include "model/explanation.hpp"
#include "model/profile.hpp"

namespace perfgate::explain {

struct Terms {
  double min_share = 0.01;  // Of base's total.
  std::size_t top = 10;
  bool paired = false;  // The sides' runs were made in pairs, and what is within noise is left out.
};

// Throws Error if the two have no metric in common.
Explanation compare_profiles(const Profiles& profiles, const Terms& terms);

// For runs that last a set time, whose profiles show only shares: gives every run this total.
void rescale(Profile& profile, double total);

}  // namespace perfgate::explain
