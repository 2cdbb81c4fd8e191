#pragma once

#include <re2/re2.h>

#include <string>
#include <string_view>

namespace perfgate::formats {

// A regular expression over bytes, so that one bad byte cannot hide a line. ^ and $ match at
// each line.
class Expression {
 public:
  explicit Expression(const std::string& pattern) : compiled_("(?m)" + pattern, RE2::Latin1) {}

  template <class... Groups>
  bool matches(std::string_view text, Groups*... groups) const {
    return RE2::FullMatch({text.data(), text.size()}, compiled_, groups...);
  }

  template <class... Groups>
  bool is_in(std::string_view text, Groups*... groups) const {
    return RE2::PartialMatch({text.data(), text.size()}, compiled_, groups...);
  }

  // Where the first match at or after `from` begins; npos if there is none.
  [[nodiscard]] std::size_t find(std::string_view text, std::size_t from = 0) const {
    re2::StringPiece found;
    const bool any =
        compiled_.Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, &found, 1);
    return any ? static_cast<std::size_t>(found.data() - text.data()) : std::string_view::npos;
  }

 private:
  RE2 compiled_;
};

}  // namespace perfgate::formats
