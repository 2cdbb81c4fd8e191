#pragma once

#include <optional>

#include "model/report.hpp"
#include "policy/rule.hpp"

namespace perfgate::policy {

// From a series in which both sides are one commit: what could be shown in the time and runs that
// `rule` allows. Empty with too few values, or if the metric is typically 0.
std::optional<Sensitivity> sensitivity(const Series& series, const Rule& rule);

}  // namespace perfgate::policy
