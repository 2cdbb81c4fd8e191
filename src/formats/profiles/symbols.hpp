#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/profile.hpp"

namespace perfgate::formats {

// Demangled, and without the hashes and clone suffixes that change from build to build.
std::string function_name(std::string_view symbol);

// Such as "0x4005d0": what a profiler gives where it has no name.
bool is_address(std::string_view symbol);

// What stands for all the unnamed code of a program or library: "[libz.so]".
std::string unnamed_code_in(std::string_view object);

// The function that a line of V8's or the JVM's perf map stands for, whatever its tier and line.
// Empty for the runtime's own code.
std::optional<std::string> jit_function_name(std::string_view symbol);

// Where V8 says that such a function begins. A compiled language's lines would not be the source's.
std::optional<SourceLine> jit_source_line(std::string_view symbol);

}  // namespace perfgate::formats
