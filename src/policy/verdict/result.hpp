#pragma once

#include "model/report.hpp"
#include "policy/evidence/luck.hpp"
#include "policy/rule.hpp"

namespace perfgate::policy {

// The result for a series, at the look where it stopped. With one side empty it is `added` or
// `removed`.
Result judge_series(const Series& series, const Rule& given, const Peers& peers);

}  // namespace perfgate::policy
