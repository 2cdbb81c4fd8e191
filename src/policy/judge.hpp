#pragma once

#include <cstddef>

#include "model/report.hpp"
#include "policy/rule.hpp"

namespace perfgate::policy {

// The result for a series that is complete. With one side empty it is `added` or `removed`.
// `family` is the number of metrics in the suite, which share its chance of a false alarm.
Result judge(const Series& series, const Rule& given, std::size_t family);

}  // namespace perfgate::policy
