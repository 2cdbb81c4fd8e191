#pragma once

#include <map>
#include <string>
#include <string_view>

namespace perfgate {

// The text files that are compiled into the program, by their path in the source tree.
const std::map<std::string, std::string_view>& embedded_files();

}  // namespace perfgate
