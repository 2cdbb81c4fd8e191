#pragma once

#include <vector>

#include "config/table.hpp"
#include "policy/policy.hpp"

namespace perfgate::config {

// Checks the keys of a [policy] table, and returns it for `extends` to be read.
Table policy_table(const Value& value);

// The table's own keys as one layer, then a layer for each of its rules.
std::vector<policy::Layer> read_layers(const Table& table, bool own);

}  // namespace perfgate::config
