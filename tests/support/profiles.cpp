#include "support/profiles.hpp"

#include <fmt/format.h>

#include <sstream>

#include "formats/profiles/profiles.hpp"
#include "support/catch.hpp"
#include "util/text.hpp"

namespace perfgate::testing {

std::string sample_profile(const std::string& format) {
  return read_file(PERFGATE_SOURCE_DIR "/tests/profiles/" + format + ".txt");
}

Profile profile_in(const std::string& text) {
  std::istringstream stream(text);
  return formats::read_profile("", stream, "f");
}

std::string replaced(const std::string& text, const std::string& from, const std::string& to) {
  REQUIRE_THAT(text, has(from));
  return replace_all(text, from, to);
}

std::string tau_file(const std::string& metric, const std::vector<Timer>& timers) {
  std::string rows;
  double total = 0;
  for (const auto& [name, exclusive, calls] : timers) {
    rows += fmt::format("\"{0}\" {1} 0 {2} {2} 0 GROUP=\"TAU_USER\"\n", name, calls, exclusive);
    total += exclusive;
  }
  return fmt::format(
      "{} templated_functions_MULTI_{}\n# Name\n\"main\" 1 0 0 {} 0 GROUP=\"TAU_DEFAULT\"\n{}0 "
      "aggregates\n",
      timers.size() + 1, metric, total, rows);
}

}  // namespace perfgate::testing
