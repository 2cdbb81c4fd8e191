#pragma once

#include "policy/rule.hpp"

// When the data may be looked at.
//
// Testing again and again at one level would raise the chance of a false alarm with every test. So
// a series keeps half of its share for its last look, wherever the time or the runs end, and splits
// the other half equally among the planned looks, and one more for the end of any overtime. Counts
// here include dropped runs, so that all the metrics of a benchmark are looked at together.
namespace perfgate::policy {

// Fewer would too often miss a slowdown that strikes one run in five.
inline constexpr std::size_t fewest_pairs_for_a_pass = 16;
// A pair that takes longer is costly, and half as many of those are enough.
inline constexpr double costly_pair_seconds = 0.5;

// Whether a metric under `rule` may stop after this many launches a side.
bool is_early_look(const Rule& rule, std::size_t launches);

// The first planned look after `launches`, or the last launch that the rule allows.
std::size_t next_look(const Rule& rule, std::size_t launches);

// One look's part of its series' share.
double early_look_share(const Rule& rule);
double last_look_share(const Rule& rule);

}  // namespace perfgate::policy
