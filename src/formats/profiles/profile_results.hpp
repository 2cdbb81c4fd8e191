#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/results.hpp"

namespace perfgate::formats {

// The benchmark that stands for a whole profile.
inline constexpr std::string_view total_name = "total";

// The region that a simulation takes its steps in.
struct MainLoop {
  std::string region;
  double steps = 0;
};

// A profile as gate input. Throws Error if it lacks the main loop.
Results results_of(Profile profile, const std::optional<MainLoop>& loop = {});

}  // namespace perfgate::formats
