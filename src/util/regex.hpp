#pragma once

#include <re2/re2.h>

#include <string>
#include <vector>

namespace perfgate {

// For paths and for programs' output, which need not be UTF-8.
struct ByteRegex : RE2 {
  explicit ByteRegex(re2::StringPiece expression) : RE2(expression, RE2::Latin1) {}
};

// What the first group captures in each match.
inline std::vector<std::string> captures(re2::StringPiece text, const RE2& regex) {
  std::vector<std::string> all;
  for (std::string each; RE2::FindAndConsume(&text, regex, &each);) all.push_back(each);
  return all;
}

}  // namespace perfgate
