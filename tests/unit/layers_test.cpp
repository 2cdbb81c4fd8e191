#include <re2/re2.h>

#include <map>

#include "support/catch.hpp"
#include "util/files.hpp"

namespace perfgate::testing {

TEST_CASE("a folder includes only folders in layers above its own") {
  const std::map<std::string, int> layers{
      {"util", -1},  {"model", 0},     {"stats", 1},   {"os", 1},
      {"git", 2},    {"formats", 2},   {"policy", 3},  {"explain", 3},
      {"config", 4}, {"workspace", 5}, {"measure", 6}, {"slurm", 7},
      {"gate", 8},   {"history", 8},   {"report", 9},  {"cli", 10}};
  const RE2 include("#include \"([a-z]+)/");
  for (const auto& file : fs::recursive_directory_iterator(PERFGATE_SOURCE_DIR "/src")) {
    if (file.path().extension() != ".cpp" && file.path().extension() != ".hpp") continue;
    const std::string own = *file.path().lexically_relative(PERFGATE_SOURCE_DIR "/src").begin();
    const std::string text = read_file(file);
    re2::StringPiece rest(text);
    for (std::string other; RE2::FindAndConsume(&rest, include, &other);) {
      INFO(file.path() << " includes from " << other);
      CHECK((other == own || layers.at(other) < layers.at(own)));
    }
  }
}

}  // namespace perfgate::testing
