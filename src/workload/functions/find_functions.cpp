#include "workload/functions/find_functions.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::workload {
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
  static const ByteRegex plain(
      R"re((?s)//(?:\\\r?\n|[^\n])*|""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\[^\n][^'\n]*|[^'\\\n])')re");
  // In C a string ends with its line, so a lone quote under `#if 0` opens none.
  static const ByteRegex lone_quote(R"re("(?:\\(?:\r\n|[\s\S])|[^"\\\n])*\n)re");
  static const ByteRegex raw_cpp(R"re((?:u8|[uUL])?R"([^(\s]*)\()re");
  static const ByteRegex raw_rust(R"re(b?r(#*)")re");
  if (text.starts_with("/*")) return block_comment_length(text, nested_comments);
  if (text.substr(0, 8).find_first_of("/\"'") == std::string_view::npos) return 0;
  if (!nested_comments && length_at_start(text, lone_quote) > 0) return 1;
  std::string mark;
  if (const std::size_t opening = length_at_start(text, raw_cpp, &mark))
    return length_through(text, opening, ")" + mark + "\"");
  if (const std::size_t opening = length_at_start(text, raw_rust, &mark))
    return length_through(text, opening, "\"" + mark);
  return length_at_start(text, plain);
}

std::string without_comments_or_literals(std::string_view source, bool nested_comments) {
  // A whole word at a time, so that neither the R of "BAR" nor the quote in 1'000 opens a literal.
  static const ByteRegex word(R"([A-Za-z_]\w*|\d(?:'?\w)*)");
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

// What is left of #if, of #else or #elif, and of #endif.
constexpr char first_branch = '\1';
constexpr char next_branch = '\2';
constexpr char end_of_branches = '\3';

// Drops the branches that a constant switches off. Any other may be taken.
std::string without_directives(const std::string& code) {
  static const ByteRegex directive(R"(\s*#\s*([a-z]+)[\s(]*(.*?)[\s)]*)");
  enum class Branch { maybe, never, always, after_always };
  std::vector<Branch> open;
  std::string kept;
  bool continues = false;
  for (const std::string& line : split(code, '\n')) {
    std::string name;
    std::string condition;
    const bool is_directive = continues || RE2::FullMatch(line, directive, &name, &condition);
    continues = is_directive && trim(line).ends_with('\\');
    Branch branch = condition == "1" || condition == "true" ? Branch::always : Branch::maybe;
    if (condition == "0" || condition == "false") branch = Branch::never;
    if (name.starts_with("if")) {
      open.push_back(branch);
      kept += first_branch;
    } else if (name.starts_with("el") && !open.empty()) {
      open.back() = open.back() >= Branch::always ? Branch::after_always : branch;
      kept += next_branch;
    } else if (name == "endif" && !open.empty()) {
      open.pop_back();
      kept += end_of_branches;
    } else if (!is_directive && std::ranges::none_of(open, [](Branch each) {
                 return each == Branch::never || each == Branch::after_always;
               })) {
      kept += line + '\n';
    }
  }
  return kept;
}

// The namespaces that are open, as a prefix for each brace. Empty inside a function or a type.
using Scopes = std::vector<std::optional<std::string>>;

// Each branch of an #if starts from the same braces, and the first that changes them stands for
// all.
class Branches {
 public:
  void pass(char mark, Scopes& scopes) {
    if (mark == first_branch) return open_.push_back({scopes, std::nullopt});
    if (open_.empty()) return;
    auto& [before, changed] = open_.back();
    if (!changed && scopes != before) changed = scopes;
    scopes = mark == next_branch ? before : changed.value_or(before);
    if (mark == end_of_branches) open_.pop_back();
  }

 private:
  struct Conditional {
    Scopes before;
    std::optional<Scopes> changed;
  };
  std::vector<Conditional> open_;
};

struct Scan {
  std::vector<std::string> functions;
  bool braces_match = true;
};

Scan scan(const std::string& code, bool at_any_depth) {
  static const ByteRegex scope(R"((?s)(?:\b(?:namespace|mod)\b\s*(?:\[\[.*\]\]\s*)?([\w:]*))"
                               R"((?:\s+(?:__attribute__|[A-Z_]+)\s*(?:\(.*\))?)*|\bextern)\s*$)");
  static const ByteRegex function(R"((?:^|[^\w:.])(bench_\w*)\s*\(\s*(?:void\s*)?\)(?:[^=]*)$)");
  static const ByteRegex not_free(R"(\btemplate\s*<|\bfunc\s*\(|=[^\n]*$)");
  static const ByteRegex no_matter(R"([\x01-\x03]|\b[A-Z]\w*\s*=([^=]*>))");  // As in <Item = u8>.
  const std::string marks{'{', '}', ';', first_branch, next_branch, end_of_branches};
  Scan found;
  Scopes scopes{""};
  Branches branches;
  std::size_t start = 0;
  for (auto end = code.find_first_of(marks); end != std::string::npos;
       end = code.find_first_of(marks, end + 1)) {
    if (code[end] <= end_of_branches) {
      branches.pass(code[end], scopes);
      continue;
    }
    if (code[end] == '}' && scopes.size() > 1) scopes.pop_back();
    const std::size_t from = std::exchange(start, end + 1);
    if (code[end] != '{') continue;
    const std::optional<std::string> prefix = scopes.back();
    std::string heading = prefix ? code.substr(from, end - from) : "";
    RE2::GlobalReplace(&heading, no_matter, R"( \1)");
    std::string name;
    if (prefix && RE2::PartialMatch(heading, scope, &name)) {
      scopes.emplace_back(name.empty() ? *prefix : *prefix + name + "::");
      continue;
    }
    if (prefix && RE2::PartialMatch(heading, function, &name) &&
        !RE2::PartialMatch(heading, not_free))
      add_once(found.functions, *prefix + name);
    scopes.push_back(at_any_depth ? prefix : std::nullopt);
  }
  found.braces_match = scopes.size() == 1;
  return found;
}

}  // namespace

std::vector<std::string> find_functions(std::string_view source, bool nested_comments) {
  static const ByteRegex array_type(R"((\[[^\[\]{};]*);)");  // Rust's [u8; 2] ends no statement.
  std::string code = without_directives(without_comments_or_literals(source, nested_comments));
  RE2::GlobalReplace(&code, array_type, R"(\1,)");
  // A macro may close a brace. One function too many is an error; one too few would be silent.
  const Scan found = scan(code, false);
  return found.braces_match ? found.functions : scan(code, true).functions;
}

}  // namespace perfgate::workload
