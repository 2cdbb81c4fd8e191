#pragma once

#include <string>

namespace perfgate::workspace {

// What a change does to a benchmark's source.
struct Edit {
  // Base's text, with head's version of each line that differs only in numbers. Those set the
  // amount of work, and need no code that base lacks.
  std::string with_heads_numbers;
  bool changes_numbers = false;
  bool rewrites = false;  // Something else of base's is gone.
  std::size_t lines_kept = 0;

  [[nodiscard]] bool only_adds() const { return !changes_numbers && !rewrites; }
};

Edit edit_between(const std::string& base, const std::string& head);

}  // namespace perfgate::workspace
