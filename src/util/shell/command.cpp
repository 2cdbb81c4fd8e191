#include "util/shell/command.hpp"

#include <algorithm>
#include <cstdlib>

#include "util/lists.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

// In ${name} the braces are the shell's.
std::size_t find_placeholder(const std::string& word, std::string_view placeholder,
                             std::size_t from) {
  std::size_t at = word.find(placeholder, from);
  while (at != std::string::npos && at > 0 && word[at - 1] == '$')
    at = word.find(placeholder, at + 1);
  return at;
}

// How the shell reads what comes next.
struct Quoting {
  std::string open;
  std::size_t opened_at = 0;
  bool in_backticks = false;
};

Quoting quoting_after(std::string_view script) {
  Quoting now;
  std::vector<Quoting> outside;  // Quoting starts afresh inside $(...) and `...`.
  for (std::size_t i = 0; i < script.size(); ++i) {
    const char letter = script[i];
    const char before = i > 0 ? script[i - 1] : ' ';
    const bool is_bare = now.open.empty();
    if (now.open == "'") {
      if (letter == '\'') now.open.clear();
    } else if (letter == '\\') {
      ++i;
    } else if (letter == '#' && is_bare && contains(" \t\n;", before)) {
      i = std::min(script.find('\n', i), script.size());
    } else if (letter == '"' || (letter == '\'' && is_bare)) {
      now.open = is_bare ? std::string(1, letter) : std::string();
      now.opened_at = i;
    } else if ((letter == '(' && (is_bare || before == '$')) ||
               (letter == '`' && !now.in_backticks)) {
      outside.push_back(now);
      now = {.in_backticks = now.in_backticks || letter == '`'};
    } else if (((letter == ')' && is_bare) || letter == '`') && !outside.empty()) {
      now = outside.back();
      outside.pop_back();
    }
  }
  return now;
}

// `value` as plain text for the end of `script`.
std::string quoted_after(std::string_view script, std::string value) {
  if (shell_quote(value) == value) return value;
  const Quoting quoting = quoting_after(script);
  if (!quoting.open.empty() && awaits_a_script(std::string(script.substr(0, quoting.opened_at)))) {
    const std::string inner = quoting_after(script.substr(quoting.opened_at + 1)).open;
    value = inner + shell_quote(value) + inner;
  }
  value = quoting.open + shell_quote(value) + quoting.open;
  return quoting.in_backticks ? replace_all(replace_all(value, "\\", "\\\\"), "`", "\\`") : value;
}

}  // namespace

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool awaits_a_script(const std::string& command) {
  static const ByteRegex call(
      R"((?:^|[\s/;&|(])(?:ba|da|k|z)?sh\s+(?:(?:[-+]\w*[oO]\s+\w+|[-+]\S+)\s+)*-[a-z]*c\s*$)");
  return RE2::PartialMatch(command, call);
}

std::string open_quote(std::string_view script) {
  return quoting_after(script).open;
}

std::vector<std::string> Command::arguments() const {
  std::vector<std::string> all = words;
  for (std::string& word : all) std::replace(word.begin(), word.end(), plain_brace, '{');
  if (shell) all.insert(all.begin(), {"/bin/sh", "-c"});
  return all;
}

std::string Command::text() const {
  return shell ? arguments().back() : join(transformed(arguments(), shell_quote), " ");
}

bool Command::mentions(std::string_view placeholder) const {
  return std::any_of(words.begin(), words.end(), [&](const std::string& word) {
    return find_placeholder(word, placeholder, 0) != std::string::npos;
  });
}

Command Command::followed_by(const std::vector<std::string>& more) const {
  if (more.empty()) return *this;
  if (shell) {
    std::string script(trim(words.front()));
    for (const std::string& word : more) script += " " + shell_quote(word);
    return shell_command(std::move(script));
  }
  Command longer = *this;
  append(longer.words, more);
  return longer;
}

Command Command::in_place_of_its_shell() const {
  // Not an assignment, a list, a pipeline or a command of the shell's own. In its shell's place,
  // setsid would lead a process group, and so fork and return at once.
  static const ByteRegex simple(R"([\w./-]+(?: (?:[^;&|()`\n\\'"]|'[^']*'|"[^"`(\\]*")*)?)");
  static const ByteRegex own(R"(^(?:\.|command|eval|exec|source|time|(?:\S*/)?setsid)(?: |$))");
  if (!shell) return *this;
  const std::string script(trim(words.front()));
  return RE2::FullMatch(script, simple) && !RE2::PartialMatch(script, own)
             ? shell_command("exec " + script)
             : *this;
}

std::size_t Command::splice(std::size_t word, std::size_t at, std::size_t length,
                            std::string_view value) {
  std::string& text = words.at(word);
  std::string inserted(value);
  if (shell || awaits_a_script(
                   join({words.begin(), words.begin() + static_cast<std::ptrdiff_t>(word)}, " ")))
    inserted = quoted_after(std::string_view(text).substr(0, at), inserted);
  text.replace(at, length, inserted);
  return at + inserted.size();
}

void Command::fill(std::string_view placeholder, std::string_view value) {
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (auto at = find_placeholder(words[word], placeholder, 0); at != std::string::npos;) {
      at = find_placeholder(words[word], placeholder, splice(word, at, placeholder.size(), value));
    }
  }
}

Command shell_command(std::string text) {
  return {.words = {std::move(text)}, .shell = true};
}

std::string shell_quote(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=@%";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(text);
  }
  return "'" + join(split(text, '\''), R"('\'')") + "'";
}

}  // namespace perfgate
