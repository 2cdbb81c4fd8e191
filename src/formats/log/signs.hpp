#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/formats.hpp"

// Finds what looks like a result in the text that no reader has taken.
namespace perfgate::formats {

struct Sighting {
  std::size_t offset = 0;
  LookAlike what;
};

// What has been read, to hold other renderings against.
class NamesRead {
 public:
  void add(const Results& results);
  [[nodiscard]] bool covers(const LookAlike& look_alike) const;

 private:
  std::string formats_;
  std::string names_;  // A line each.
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
