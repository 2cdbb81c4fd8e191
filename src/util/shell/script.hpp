#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "util/files.hpp"

namespace perfgate {

// The commands that shell scripts spell out, and whether each may fail. Nothing is expanded.
class Script {
 public:
  enum class Guard {
    none,
    distant,   // || follows its pipeline, loop or group, and may never see its status.
    fallback,  // || goes by its outcome.
    test,      // `if`, `while`, `until` or ! goes by its outcome.
  };
  struct Step {
    std::string text;
    std::string program;          // The last part of its first word that is no assignment.
    std::set<std::string> names;  // The last part of each of its words.
    Guard guard = Guard::none;
    bool gives_up = false;  // What follows the || only passes the failure on.
  };

  Script() = default;
  explicit Script(std::string_view text) { add(text); }

  static bool is_a_makefile(const fs::path& file);

  void add(std::string_view text);
  // Of a shell script, a Makefile or a package.json. Any other file adds nothing.
  void add_file(const fs::path& file, const std::string& text);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] bool mentions(std::string_view part) const;
  // Whether it has a loop that may try a command until that succeeds.
  [[nodiscard]] bool retries() const { return retries_; }

  // The first of the steps that are most like a command line. Null unless that has most of its
  // words, or variables for them; or any of them, if the command `is_surely_here`.
  [[nodiscard]] const Step* step_of(std::string_view command, bool is_surely_here = false) const;

 private:
  class Parser;

  std::string text_;
  std::vector<Step> steps_;
  bool retries_ = false;
  std::size_t chain_start_ = 0;  // Of the last steps, with only && or || between them.
};

}  // namespace perfgate
