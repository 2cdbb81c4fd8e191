// libFuzzer's entry to the readers. tests/fuzz/run builds and runs it.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "formats/formats.hpp"
#include "formats/profiles/profiles.hpp"
#include "util/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perfgate;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    std::istringstream stream(text);
    const Profile profile = formats::read_profile("", stream, "f");
    if (profile.regions.empty() || profile.counters.empty()) std::abort();
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("f:")) std::abort();
  }
  try {
    const auto results = formats::read("", {text, "f"});
    for (const Problem& problem : results.unread) {
      if (!problem.cause.starts_with("f:")) std::abort();
    }
    for (const Reading& reading : results.readings) {
      if (reading.values.empty() || reading.identity.name.empty()) std::abort();
      for (const double value : reading.values) {
        if (!(std::abs(value) <= largest_value)) std::abort();
      }
    }
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("f:")) std::abort();
  }
  return 0;
}
