#pragma once

#include <cstddef>
#include <vector>

#include "core/comparison.hpp"
#include "policy/rule.hpp"

// `family` is the number of metrics in the suite, which share its chance of a false alarm.
namespace perfgate::policy {

// The result for a series that is complete. With one side empty it is `added` or `removed`.
Result judge(const Series& series, const Rule& rule, std::size_t family);

// What a series that is being measured still needs. Later enumerators are more pressing.
enum class Need {
  nothing,
  more_if_time,  // Undecided: go on until the time limit.
  more,          // Short of the runs that the rule demands.
};
Need need_of(const Series& series, const Rule& rule, std::size_t family);

// About how many launches a side, in all, would settle the series. Not capped by the rule.
double launches_to_settle(const Series& series, const Rule& rule, std::size_t family);

}  // namespace perfgate::policy
