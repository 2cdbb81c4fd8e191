#pragma once

#include <cstddef>

#include "policy/rule.hpp"

// When the data may be looked at, and how the chance of a false alarm is shared out.
//
// Testing again and again at one level would raise that chance with every test. So the suite's
// allowance, 1 - confidence, is split equally among its metrics (Bonferroni). Each metric keeps
// half for its last look, wherever the time or the runs end, and splits the other half equally
// among the planned looks before that. Counts here include dropped runs, so that all the metrics
// of a benchmark are looked at together.
namespace perfgate::policy {

// Whether a metric under `rule` may stop after this many launches a side.
bool is_early_look(const Rule& rule, std::size_t launches);

// The first planned look after `launches`, or the last launch that the rule allows.
std::size_t next_look(const Rule& rule, std::size_t launches);

// The chance that one interval may miss, in a suite of `family` metrics.
double single_look_alpha(const Rule& rule, std::size_t family);  // Where there is only one.
double early_look_alpha(const Rule& rule, std::size_t family);
double last_look_alpha(const Rule& rule, std::size_t family);

}  // namespace perfgate::policy
