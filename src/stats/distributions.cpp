#include "stats/distributions.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>

namespace perfgate::stats {
namespace {

// Working in double rather than long double is ample here, and several times faster.
using Precision = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double t_critical(double alpha, double degrees_of_freedom) {
  const boost::math::students_t_distribution<double, Precision> t(degrees_of_freedom);
  return quantile(complement(t, alpha / 2));
}

double normal_critical(double alpha) {
  return quantile(complement(boost::math::normal_distribution<double, Precision>(), alpha / 2));
}

double normal_tail(double z) {
  return std::erfc(z / std::sqrt(2.0)) / 2;
}

double chance_of_at_least(std::size_t hits, std::size_t tries, double each) {
  if (hits == 0) return 1;
  return boost::math::ibeta(static_cast<double>(hits), static_cast<double>(tries - hits + 1), each,
                            Precision());
}

}  // namespace perfgate::stats
