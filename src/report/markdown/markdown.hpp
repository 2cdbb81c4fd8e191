#pragma once

#include <cstddef>
#include <string>

#include "model/report.hpp"

namespace perfgate::report {

// Room for the conclusion, the commits and a result or two.
inline constexpr std::size_t least_markdown_bytes = 4096;

// GitHub's flavour, worst first. What does not fit in `max_bytes` is left out, and said to be.
std::string to_markdown(const Report& report, std::size_t max_bytes);

}  // namespace perfgate::report
