#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "stats/descriptive.hpp"

namespace perfgate::stats {

// The index of the first value after each step in the level, by PELT (Killick, Fearnhead and
// Eckley, 2012). A level lasts three values or more.
std::vector<std::size_t> find_steps(Values values);

// The index of the first of the last one or two values, if those stand far from the level that the
// values before them have. They are too few for find_steps, and may be a spike.
std::optional<std::size_t> find_recent_step(Values values);

}  // namespace perfgate::stats
