#include "config/find_functions.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "core/text.hpp"

namespace perfgate::config {
namespace {

// The length of what `expression` matches at the start of `text`; 0 if it does not.
template <class... Groups>
std::size_t length_at_start(std::string_view text, const RE2& expression, Groups*... groups) {
  re2::StringPiece rest(text.data(), text.size());
  return RE2::Consume(&rest, expression, groups...) ? text.size() - rest.size() : 0;
}

std::size_t length_through(std::string_view text, std::size_t from, const std::string& closing) {
  const std::size_t end = text.find(closing, from);
  return end == std::string_view::npos ? text.size() : end + closing.size();
}

std::size_t block_comment_length(std::string_view text, bool nested) {
  std::size_t at = 2;
  for (int depth = 1; depth > 0 && at < text.size();) {
    const std::string_view two = text.substr(at, 2);
    const int step = two == "*/" ? -1 : static_cast<int>(nested && two == "/*");
    depth += step;
    at += step == 0 ? 1 : 2;
  }
  return at;
}

// Of a comment or a literal at the start of `text`; 0 if there is none.
std::size_t inert_length(std::string_view text, bool nested_comments) {
  static const RE2 plain(
      R"re((?s)//(?:\\\r?\n|[^\n])*|""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\[^\n][^'\n]*|[^'\\\n])')re",
      RE2::Latin1);
  static const RE2 raw_cpp(R"re((?:u8|[uUL])?R"([^(\s]*)\()re", RE2::Latin1);
  static const RE2 raw_rust(R"re(b?r(#*)")re", RE2::Latin1);
  if (text.starts_with("/*")) return block_comment_length(text, nested_comments);
  if (text.substr(0, 8).find_first_of("/\"'") == std::string_view::npos) return 0;
  std::string mark;
  if (const std::size_t opening = length_at_start(text, raw_cpp, &mark))
    return length_through(text, opening, ")" + mark + "\"");
  if (const std::size_t opening = length_at_start(text, raw_rust, &mark))
    return length_through(text, opening, "\"" + mark);
  return length_at_start(text, plain);
}

std::string without_comments_or_literals(std::string_view source, bool nested_comments) {
  // A whole word at a time, so that neither the R of "BAR" nor the quote in 1'000 opens a literal.
  static const RE2 word(R"([A-Za-z_]\w*|\d(?:'?\w)*)", RE2::Latin1);
  std::string code;
  while (!source.empty()) {
    const std::size_t inert = inert_length(source, nested_comments);
    const bool is_word = inert == 0 && std::isalnum(static_cast<unsigned char>(source[0])) != 0;
    const std::size_t length =
        is_word ? length_at_start(source, word) : std::max<std::size_t>(inert, 1);
    code += inert > 0 ? " " : source.substr(0, length);
    source.remove_prefix(std::min(length, source.size()));
  }
  return code;
}

// Also drops what `#if 0` switches off. Other conditions are taken to hold.
std::string without_directives(const std::string& code) {
  static const RE2 directive(R"(\s*#\s*([a-z]+)\s*(\w*).*)", RE2::Latin1);
  std::string kept;
  int depth_off = 0;
  bool continues = false;
  for (const std::string& line : split(code, '\n')) {
    std::string name;
    std::string condition;
    const bool is_directive = continues || RE2::FullMatch(line, directive, &name, &condition);
    continues = is_directive && trim(line).ends_with('\\');
    if (depth_off == 0 && !is_directive) kept += line + '\n';
    if (name.starts_with("if") && (depth_off > 0 || (name == "if" && condition == "0")))
      ++depth_off;
    if ((name == "endif" && depth_off > 0) || (name.starts_with("el") && depth_off == 1))
      --depth_off;
  }
  return kept;
}

}  // namespace

std::vector<std::string> find_functions(std::string_view source, bool nested_comments) {
  static const RE2 scope(R"((?:\b(?:namespace|mod)\b\s*([\w:]*)|\bextern)\s*$)", RE2::Latin1);
  static const RE2 function(R"((?:^|[^\w:.])(bench_\w*)\s*\(\s*(?:void\s*)?\)(?:[^=]*)$)",
                            RE2::Latin1);
  static const RE2 not_free(R"(\btemplate\s*<|\bfunc\s*\(|=[^\n]*$)", RE2::Latin1);
  static const RE2 array_type(R"((\[[^\[\]{};]*);)",
                              RE2::Latin1);  // Rust's [u8; 2] ends no statement.
  std::string code = without_directives(without_comments_or_literals(source, nested_comments));
  RE2::GlobalReplace(&code, array_type, R"(\1,)");

  std::vector<std::string> found;
  std::vector<std::optional<std::string>> prefixes{""};  // Empty inside a function or a type.
  for (std::size_t start = 0, end = 0;
       (end = code.find_first_of("{};", start)) != std::string::npos; start = end + 1) {
    if (code[end] == '}' && prefixes.size() > 1) prefixes.pop_back();
    if (code[end] != '{') continue;
    const std::optional<std::string> prefix = prefixes.back();
    const std::string heading = prefix ? code.substr(start, end - start) : "";
    std::string name;
    if (prefix && RE2::PartialMatch(heading, scope, &name)) {
      prefixes.emplace_back(name.empty() ? *prefix : *prefix + name + "::");
      continue;
    }
    if (prefix && RE2::PartialMatch(heading, function, &name) &&
        !RE2::PartialMatch(heading, not_free))
      add_once(found, *prefix + name);
    prefixes.emplace_back();
  }
  return found;
}

}  // namespace perfgate::config
