#pragma once

#include <map>
#include <string>
#include <string_view>

namespace perfgate::config {

// The text of each file in policies/, by name. The build generates the definition.
const std::map<std::string, std::string_view>& built_in_policies();

}  // namespace perfgate::config
