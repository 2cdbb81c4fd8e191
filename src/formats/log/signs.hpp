#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/error.hpp"

// Finds what looks like a result in the text that no reader has taken.
namespace perfgate::formats {

struct Sighting {
  std::size_t offset = 0;
  Problem problem;
  // Set if it is another rendering of what this format holds, and so no loss where that was read.
  std::string restates;
  std::string name;  // Of its benchmark, if such a rendering gives it in full.
};

// In order of their offsets, and at most one on a line.
std::vector<Sighting> results_left_in(std::string_view text);

// Whether it has a key that only a harness's JSON has.
bool has_a_harness_key(std::string_view json);

// Why JSON breaks at `offset`, where that is a known habit of harnesses.
std::optional<Problem> diagnose_json(std::string_view text, std::size_t offset);

// Whether it is the whole output of a run that had no benchmark.
bool is_a_run_of_nothing(std::string_view text);

}  // namespace perfgate::formats
