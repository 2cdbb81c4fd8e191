#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "stats/descriptive.hpp"

namespace perfgate::schedule {

// Checks the usual pairs of a benchmark, which are quick or sharp, against plain ones, which cannot
// hide a loss. One plain pair that agrees is enough. While all look worse, every other pair is
// plain.
class SpotCheck {
 public:
  // It fails on that many plain pairs.
  explicit SpotCheck(std::size_t most_plain_pairs) : most_plain_pairs_(most_plain_pairs) {}

  // The times of base and head.
  void add(bool is_plain, double base, double head) {
    if (base > 0 && head > 0) (is_plain ? plain_ : usual_).push_back(std::log(head / base));
  }

  // `margin` is a fraction by which the two kinds may differ.
  [[nodiscard]] bool wants_a_plain_pair(double margin) const {
    return disagrees(margin) && plain_.size() < most_plain_pairs_ && plain_.size() <= usual_.size();
  }
  [[nodiscard]] bool has_failed(double margin) const {
    return disagrees(margin) && plain_.size() >= most_plain_pairs_;
  }

 private:
  [[nodiscard]] bool disagrees(double margin) const {
    if (usual_.empty()) return false;
    const double limit = stats::median(usual_) + std::log1p(margin);
    return std::ranges::all_of(plain_, [&](double loss) { return loss > limit; });
  }

  std::size_t most_plain_pairs_;
  std::vector<double> usual_;  // Log ratios of head to base.
  std::vector<double> plain_;
};

}  // namespace perfgate::schedule
