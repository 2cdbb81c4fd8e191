#pragma once

#include <string>
#include <string_view>

#include "formats/expression.hpp"
#include "util/text.hpp"

namespace perfgate::formats {

// If `line` is cargo's announcement of a program, sets `target` to its name, without the hash.
inline void note_cargo_target(std::string_view line, std::string& target) {
  static const Expression running(R"( +Running .*[/\\]([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)?\s*)");
  if (line.starts_with(' ') && trim(line).starts_with("Running ")) running.matches(line, &target);
}

}  // namespace perfgate::formats
