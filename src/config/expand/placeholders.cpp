#include "config/expand/placeholders.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "util/lists.hpp"

namespace perfgate::config {
namespace {

struct Braces {
  std::size_t start = 0;
  std::size_t length = 0;
  std::string name;
  bool doubled = false;
};

std::optional<Braces> next_braces(std::string_view text, std::size_t from) {
  const auto is_letter = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  for (auto at = text.find('{', from); at != std::string_view::npos; at = text.find('{', at + 1)) {
    const std::string_view rest = text.substr(at + 1);
    const std::string_view name(rest.begin(),
                                std::find_if_not(rest.begin(), rest.end(), is_letter));
    const std::string_view after = rest.substr(name.size());
    const char before = at > from ? text[at - 1] : ' ';
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
        !after.starts_with('}'))
      continue;
    if (before == '{' && after.starts_with("}}"))
      return Braces{at - 1, name.size() + 4, std::string(name), true};
    if (before != '$' && before != '\\') return Braces{at, name.size() + 2, std::string(name)};
  }
  return std::nullopt;
}

bool belongs_to_a_tool(std::string_view text, const Braces& braces) {
  const std::string_view whole = text.substr(braces.start, braces.length);
  return braces.doubled || braces.name == "print" || braces.name == "next" ||
         braces.name == "exit" || (braces.start > 0 && contains("%@^", text[braces.start - 1])) ||
         contains(text, fmt::format("-I{}", whole)) || contains(text, fmt::format("-I {}", whole));
}

// Not in a script for another program.
bool stands_bare(std::string_view text, const Braces& braces, bool in_shell) {
  if (in_shell) return open_quote(text.substr(0, braces.start)).empty() && !contains(text, "<<");
  return text.find_first_of(" \t\n'\"(") == std::string_view::npos;
}

void check_text(const Value& key, const std::string& text, const std::vector<std::string>& known,
                const std::function<bool(const Braces&)>& counts) {
  for (auto braces = next_braces(text, 0); braces;
       braces = next_braces(text, braces->start + braces->length)) {
    if (contains(known, braces->name) || belongs_to_a_tool(text, *braces) || !counts(*braces))
      continue;
    key.fail(
        fmt::format("'{}' has the unknown placeholder {{{}}}", key.key(), braces->name),
        fmt::format("{} For the braces themselves, write {{{{{}}}}} with 'matrix' or 'for_each', "
                    "and else quote them in a shell string",
                    known.empty() ? "define it in 'matrix'."
                                  : suggest(braces->name, known) + " (or define it in 'matrix').",
                    braces->name));
  }
}

void check_command(const std::optional<Value>& key, const std::vector<std::string>& known,
                   bool expands) {
  if (!key || (key->node().is_array() && key->node().as_array()->empty())) return;
  const Command command = key->command();
  for (const std::string& word : command.words) {
    check_text(*key, word, known, [&](const Braces& braces) {
      return expands || stands_bare(word, braces, command.shell);
    });
  }
}

std::string filled(std::string text, const Placeholders& values, bool is_last) {
  std::size_t from = 0;
  while (const auto braces = next_braces(text, from)) {
    from = braces->start + braces->length;
    const auto value = values.find(braces->name);
    if (braces->doubled ? !is_last : value == values.end()) continue;
    const std::string inserted = braces->doubled ? "{" + braces->name + "}" : value->second;
    text.replace(braces->start, braces->length, inserted);
    from = braces->start + inserted.size();
  }
  return text;
}

}  // namespace

void check_placeholders(const Table& table, const std::vector<std::string>& known, bool expands) {
  std::vector<std::string> with_port = known;
  if (const auto service = table.find("service")) {
    if (contains(known, "port"))
      service->fail("with a service, {port} has a meaning already", "rename that axis");
    with_port.emplace_back("port");
    for (const char* const name : {"command", "ready"})
      check_command(Table(*service).find(name), with_port, expands);
  }
  std::vector<std::string> in_command = with_port;
  in_command.insert(in_command.end(), {"iterations", "output"});
  check_command(table.find("command"), in_command, expands);
  for (const char* const name : {"setup", "prepare", "compiler", "flags"})
    check_command(table.find(name), known, expands);
  if (!expands) return;
  const auto always = [](const Braces&) { return true; };
  for (const char* const name : {"cwd", "stdin", "size", "harness", "for_each", "functions"}) {
    if (const auto key = table.find(name)) {
      for (const std::string& text : key->texts()) check_text(*key, text, known, always);
    }
  }
  if (const auto key = table.find("env")) {
    for (const auto& [name, text] : key->environment()) check_text(*key, text, with_port, always);
  }
}

void check_placeholder_name(const Value& value) {
  static const RE2 name(R"([A-Za-z_]\w*)");
  static const RE2 taken("file|stem|output|iterations|variant");
  if (RE2::FullMatch(value.key(), name) && !RE2::FullMatch(value.key(), taken)) return;
  value.fail(quote(value.key()) + " cannot be the name of an axis or a size",
             "use letters, digits and _, and none of: file, stem, output, iterations, variant");
}

bool uses_placeholder(const Table& table, const std::string& name) {
  return std::ranges::any_of(table.members(), [&](const Value& key) {
    const std::string text = key.spelling();
    return key.key() != "name" && filled(text, {{name, ""}}, false) != text;
  });
}

void fill_lists(Benchmark& benchmark, const Placeholders& lists) {
  const auto fill = [&](Command& command) {
    std::vector<std::string> words;
    for (const std::string& word : command.words) {
      const auto braces = next_braces(word, 0);
      const bool is_alone = !command.shell && braces && braces->length == word.size();
      const std::string text = filled(word, lists, false);
      append(words, is_alone ? split(text, ' ') : std::vector{text});
    }
    command.words = std::move(words);
  };
  benchmark.kind->fill({fill, [](Environment&) {}, [](fs::path&) {}});
}

void fill_placeholders(Command& command, const Placeholders& values) {
  for (std::size_t word = 0; word < command.words.size(); ++word) {
    std::size_t from = 0;
    while (const auto braces = next_braces(command.words[word], from)) {
      from = braces->start + braces->length;
      if (braces->doubled) {
        command.words[word].replace(braces->start, braces->length,
                                    Command::plain_brace + braces->name + "}");
        from -= 2;
      } else if (const auto value = values.find(braces->name); value != values.end()) {
        std::string text = value->second;
        std::ranges::replace(text, '{', Command::plain_brace);
        from = command.splice(word, braces->start, braces->length, text);
      }
    }
  }
}

void fill_placeholders(Environment& environment, const Placeholders& values) {
  for (auto& [name, text] : environment) text = filled(text, values, true);
}

void fill_placeholders(Benchmark& benchmark, const Placeholders& values,
                       const Placeholders& path_values, bool is_last) {
  benchmark.kind->fill({[&](Command& command) { fill_placeholders(command, values); },
                        [&](Environment& variables) {
                          for (auto& [name, text] : variables) text = filled(text, values, is_last);
                        },
                        [&](fs::path& path) { path = filled(path, path_values, is_last); }});
  if (!benchmark.files) return;
  for (std::string& glob : benchmark.files->globs) glob = filled(glob, values, true);
}

}  // namespace perfgate::config
