#include "core/command.hpp"

#include <algorithm>

#include "core/text.hpp"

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

}  // namespace

std::string open_quote(std::string_view script) {
  std::string open;
  std::vector<std::string> outside_substitution;  // Quoting starts afresh inside $(...).
  for (std::size_t i = 0; i < script.size(); ++i) {
    const char letter = script[i];
    if (open == "'") {
      if (letter == '\'') open.clear();
    } else if (letter == '\\') {
      ++i;
    } else if (letter == '"' || (letter == '\'' && open.empty())) {
      open = open.empty() ? std::string(1, letter) : std::string();
    } else if (letter == '(' && (open.empty() || script[i - 1] == '$')) {
      outside_substitution.push_back(open);
      open.clear();
    } else if (letter == ')' && open.empty() && !outside_substitution.empty()) {
      open = outside_substitution.back();
      outside_substitution.pop_back();
    }
  }
  return open;
}

std::vector<std::string> Command::arguments() const {
  std::vector<std::string> all = words;
  for (std::string& word : all) std::replace(word.begin(), word.end(), plain_brace, '{');
  if (shell) all.insert(all.begin(), {"/bin/sh", "-c"});
  return all;
}

std::string Command::text() const {
  std::vector<std::string> all = arguments();
  if (shell) return all.back();
  for (std::string& word : all) word = shell_quote(word);
  return join(all, " ");
}

bool Command::mentions(std::string_view placeholder) const {
  return std::any_of(words.begin(), words.end(), [&](const std::string& word) {
    return find_placeholder(word, placeholder, 0) != std::string::npos;
  });
}

Command Command::followed_by(const std::vector<std::string>& more) const {
  if (more.empty()) return *this;
  if (shell) return shell_command(std::string(trim(words.front())) + " " + Command{more}.text());
  Command longer = *this;
  longer.words.insert(longer.words.end(), more.begin(), more.end());
  return longer;
}

std::size_t Command::splice(std::size_t word, std::size_t at, std::size_t length,
                            std::string_view value) {
  std::string& text = words.at(word);
  std::string inserted(value);
  if (shell && shell_quote(value) != value) {
    const std::string open = open_quote(std::string_view(text).substr(0, at));
    inserted = open + shell_quote(value) + open;
  }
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
