#pragma once

#include <string>
#include <string_view>

namespace perfgate {

// A function's name without its return type, template arguments and parameters: "std::sort".
std::string bare_name(std::string_view function);

// Also without its namespace, package or file: "sort".
std::string own_name(std::string_view function);

}  // namespace perfgate
