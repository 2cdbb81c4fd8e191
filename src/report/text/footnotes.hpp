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
  explicit Footnotes(const Report& report);

  // " (1, 2)", or nothing.
  std::string marks_for(const Result& result);
  // The notes that were first marked since the last call, each as "(1) text".
  std::vector<std::string> take_lines() { return std::exchange(lines_, {}); }

 private:
  std::set<std::string> printed_elsewhere_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> lines_;
};

}  // namespace perfgate::report
