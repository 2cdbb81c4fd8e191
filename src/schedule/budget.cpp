#include "schedule/budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "policy/evidence/looks.hpp"
#include "util/units.hpp"

namespace perfgate::schedule {

void Forecast::add(const Member& member, double seconds) {
  const auto [pairs, measuring] = member.trial()->spent();
  const Terms terms = member.terms();
  const double for_a_pass = measuring / static_cast<double>(std::max<std::size_t>(pairs, 1)) *
                            static_cast<double>(terms.warm_up + policy::fewest_pairs_for_a_pass);
  for_verdicts_ += seconds + std::max(std::min(for_a_pass, terms.time_limit) - measuring, 0.0);
  if (member.is_sound()) quickest_ = quickest_ > 0 ? std::min(quickest_, seconds) : seconds;
  ++started_;
}

bool Forecast::is_short_with(double seconds_left) const {
  constexpr std::size_t fewest_to_go_by = 3;
  return started_ >= fewest_to_go_by &&
         quickest_ * static_cast<double>(benchmarks_ - started_) > seconds_left;
}

Fault Forecast::shortage(const Options& options, std::size_t starved) const {
  std::string cause = fmt::format("the budget of {} ran out with {} of {} not measured",
                                  format_duration(options.budget.value_or(0)), starved,
                                  count_of(benchmarks_, "benchmark"));
  if (started_ > 0) {
    cause += "; the whole suite needs at least about " +
             format_duration(for_verdicts_ / static_cast<double>(started_) *
                             static_cast<double>(benchmarks_));
  }
  return {FaultKind::unmeasurable, Side::head, {cause, options.budget_fix}};
}

}  // namespace perfgate::schedule
