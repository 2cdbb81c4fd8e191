#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace perfgate {

using Environment = std::map<std::string, std::string>;

// Of perfgate's own environment. Empty if it is not set.
std::string variable(const char* name);

// A user's command: one string for `sh -c`, or the words of a direct call. No words is none.
struct Command {
  // In `words`, a { that opens no placeholder. No command can hold this character otherwise.
  static constexpr char plain_brace = '\0';

  std::vector<std::string> words;
  bool shell = false;

  [[nodiscard]] bool empty() const { return words.empty(); }
  [[nodiscard]] std::vector<std::string> arguments() const;
  // As a user could type it.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool mentions(std::string_view placeholder) const;

  // With more arguments; in a shell string, for its last command.
  [[nodiscard]] Command followed_by(const std::vector<std::string>& more) const;

  // If a shell string only runs one program, that program takes the shell's place.
  [[nodiscard]] Command in_place_of_its_shell() const;

  // Puts `value` in the place of `length` characters of a word. In a shell string, or a script for
  // `sh -c`, it is quoted to suit the quotes around that place, so it stays plain text. Returns
  // where it ends.
  std::size_t splice(std::size_t word, std::size_t at, std::size_t length, std::string_view value);
  // Splices `value` in for every `placeholder`.
  void fill(std::string_view placeholder, std::string_view value);
};

Command shell_command(std::string text);

// The quote character that is open at the end of `script`, or an empty string.
std::string open_quote(std::string_view script);

// As one word of a shell command.
std::string shell_quote(std::string_view text);

// Whether the next argument is a script, as after `sh -c`.
bool awaits_a_script(const std::string& command);

}  // namespace perfgate
