#pragma once

#include <cstddef>
#include <vector>

#include "stats/descriptive.hpp"

namespace perfgate::stats {

// The index of the first value after each step in the level, by PELT (Killick, Fearnhead and
// Eckley, 2012). A level lasts three values or more.
std::vector<std::size_t> find_steps(Values values);

}  // namespace perfgate::stats
