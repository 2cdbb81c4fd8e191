#pragma once

#include <set>
#include <string_view>

namespace perfgate::git {

// The lines of `after`, from 1, that a diff from `before` adds, or that stand before a deletion.
std::set<std::size_t> changed_lines(std::string_view before, std::string_view after);

}  // namespace perfgate::git
