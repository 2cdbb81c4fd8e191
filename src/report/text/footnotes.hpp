#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/report.hpp"

namespace perfgate::report {

// Numbers each distinct note once. Those that are printed for the whole run get no number.
class Footnotes {
 public:
  explicit Footnotes(const Report& report, bool shows_asides = false);

  // " (1, 2)", or nothing.
  std::string marks_for(const Result& result);
  // The notes that were first marked since the last call, each as "(1) text".
  std::vector<std::string> take_lines() { return std::exchange(lines_, {}); }

 private:
  std::set<std::string> printed_elsewhere_;
  std::set<std::string> shared_faults_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> lines_;
};

// Without those that only say how something was measured.
std::vector<std::string> notices_to_act_on(const Report& report);

}  // namespace perfgate::report
