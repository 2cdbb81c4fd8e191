#pragma once

#include <span>

#include "formats/results.hpp"

namespace perfgate::workload {

// Where a side has a benchmark under several values of a setting, and the two sides mostly have the
// same values, the setting becomes a part of its context. What is then still alike in one run is
// pooled, so a line such as a date or a commit keeps nothing apart.
void tell_settings_apart(Sides<std::span<formats::Results>> runs);

}  // namespace perfgate::workload
