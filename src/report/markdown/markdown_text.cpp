#include "report/markdown/markdown_text.hpp"

#include <re2/re2.h>

#include <cctype>

#include "util/text.hpp"

namespace perfgate::report {

std::string markdown_text(std::string_view text) {
  constexpr std::size_t longest = 1000;
  // GitHub finds these in the rendered text, where only an element between the letters hides them.
  static const RE2 found_later(R"((@)()|(#)(\d)|(:)(//|[\w+-]+:)|(www)(\.))");

  std::string line = printable_line(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
  static const RE2 ampersand("&");
  static const RE2 less("<");
  static const RE2 greater(">");
  RE2::GlobalReplace(&line, ampersand, "&amp;");
  RE2::GlobalReplace(&line, less, "&lt;");
  RE2::GlobalReplace(&line, greater, "&gt;");
  RE2::GlobalReplace(&line, found_later, R"(<span>\1\3\5\7</span>\2\4\6\8)");

  std::string escaped;
  const auto is_letter = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  for (std::size_t i = 0; i < line.size(); ++i) {
    // An underscore inside a word is no markup, and is common in names.
    const bool emphasis = line[i] == '_' && !(i > 0 && is_letter(i - 1) && is_letter(i + 1));
    if (emphasis || std::string_view("\\`*[]|~$").find(line[i]) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += line[i];
  }
  return escaped;
}

std::string markdown_block(std::string_view text) {
  const std::string content(trim(printable(text)));
  std::string fence = "```";
  while (content.find(fence) != std::string::npos) fence += fence;
  return fence + "text\n" + content + "\n" + fence + "\n";
}

}  // namespace perfgate::report
