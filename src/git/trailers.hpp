#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfgate::git {

// The values of a commit message's trailers with this key, whatever its case.
std::vector<std::string> trailer_values(const std::string& message, std::string_view key);

}  // namespace perfgate::git
