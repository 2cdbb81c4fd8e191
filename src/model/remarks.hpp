#pragma once

#include <string>
#include <vector>

#include "util/text.hpp"

namespace perfgate {

// What a stage has to say of a whole run, or of a whole benchmark. Each is a sentence, which later
// stages only pass on.
struct Remarks {
  std::vector<std::string> warnings;  // Reasons to doubt that the right thing was measured.
  std::vector<std::string> notices;

  // Leaves out what has been said already.
  void add(const Remarks& more) {
    for (const std::string& warning : more.warnings) add_once(warnings, warning);
    for (const std::string& notice : more.notices) add_once(notices, notice);
  }
};

}  // namespace perfgate
