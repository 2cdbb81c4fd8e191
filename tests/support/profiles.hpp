#pragma once

#include <string>
#include <vector>

#include "model/profile.hpp"

namespace perfgate::testing {

// The text of tests/profiles/FORMAT.txt.
std::string sample_profile(const std::string& format);

// What the readers make of `text`, as the file "f".
Profile profile_in(const std::string& text);

// With every `from` replaced. Fails the test if there is none.
std::string replaced(const std::string& text, const std::string& from, const std::string& to);

struct Timer {
  std::string name;
  double exclusive = 0;
  double calls = 1;
};

// A TAU file in which `main` calls each timer, and costs nothing itself.
std::string tau_file(const std::string& metric, const std::vector<Timer>& timers);

}  // namespace perfgate::testing
