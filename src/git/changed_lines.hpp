#pragma once

#include <string_view>
#include <vector>

#include "model/side.hpp"

namespace perfgate::git {

// Lines count from 1. If `count` is 0, `first` is the line before the gap, and may be 0.
struct LineRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

// What each hunk of a diff removes from `before`, and puts into `after`.
std::vector<Sides<LineRange>> changed_lines(std::string_view before, std::string_view after);

}  // namespace perfgate::git
